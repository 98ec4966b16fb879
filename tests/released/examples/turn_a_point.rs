use carom_math::{Frame, Vec3, pose, rotation_about};

fn main() {
    let quarter_turn = rotation_about(Vec3::y() * std::f32::consts::FRAC_PI_2);
    let moved = Frame::from(pose(Vec3::new(0.0, 1.0, 0.0), quarter_turn)).point(Vec3::x());
    println!("(1, 0, 0) goes to {moved:.3?}");
    assert!((moved - Vec3::new(0.0, 1.0, -1.0)).norm() < 1e-6);
}
