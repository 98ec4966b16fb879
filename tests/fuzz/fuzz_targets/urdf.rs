#![no_main]

carom_fuzz::fuzz!(URDF);
