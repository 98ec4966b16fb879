use carom_simd::{Lanes, Simd, SimdLevel, dispatch};

#[inline(always)]
fn squares<S: Simd>(simd: S, values: &Lanes) -> Lanes {
    (values.load(simd) * values.load(simd)).store()
}

fn main() {
    for level in SimdLevel::available() {
        let Lanes(results) = dispatch!(level, simd => squares(simd, &Lanes([3.0; 8])));
        println!("{level}: {results:?}");
        assert_eq!(results, [9.0; 8]);
    }
}
