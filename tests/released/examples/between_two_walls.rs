use carom_ccd::{Course, Flight, Glide, Law, Mobility, Rules, Shapes, Spot, Sweeper, SweptPair};
use carom_core::{Material, Response, Velocity};
use carom_geometry::Geometry;
use carom_math::{Mat3, Pose, Real, Rotation, Vec3};
use carom_tasks::{Executor, Serial};

const STEP: Real = 1.0 / 60.0;

/// Body 0 is the ball, and bodies 1 and 2 are the walls. Each wall's pair has that wall's number.
struct Alley([Geometry; 3]);

impl Course for Alley {
    fn flight(&self, body: u32) -> Flight {
        let (x, speed) = [(0.0, 192.0), (-0.55, 0.0), (0.55, 0.0)][body as usize];
        let poses = [x, x + speed * STEP].map(|x| Pose::translation(x, 0.0, 0.0));
        let velocities = [Velocity::new(Vec3::x() * speed, Vec3::zeros()); 2];
        Flight { poses, velocities, acceleration: Vec3::zeros(), yields: body == 0 }
    }

    fn mobility(&self, _: u32, _: Rotation) -> Mobility {
        Mobility { inverse_mass: Vec3::repeat(1.0), inverse_inertia: Mat3::identity() * 1000.0 }
    }

    fn cover(&mut self, _: &dyn Executor, _: &[(u32, Glide, Real)]) {}

    fn pairs_of(&self, _: u32, pairs: &mut Vec<SweptPair>) {
        pairs.extend([1, 2].map(|wall| SweptPair { id: wall, key: wall.into(), bodies: [0, wall], solved: true }));
    }

    fn shapes(&self, wall: u32) -> Shapes<'_> {
        let geometries = [&self.0[0], &self.0[wall as usize]];
        Shapes { geometries, locals: [Pose::identity(); 2], reaches: [0.0; 2], rest_distance: 0.0, least_travel: 0.04 }
    }

    fn law(&mut self, _: u32, _: [Pose; 2], _: &mut Spot) -> Option<Law> {
        let rubber = Material::new().restitution(1.0);
        Some(Response::between(&rubber, &rubber).into())
    }
}

fn main() {
    let [left, right] = [Vec3::x(), -Vec3::x()].map(|normal| Geometry::Plane { normal });
    let mut alley = Alley([Geometry::Sphere { radius: 0.05 }, left, right]);
    let mut sweeper = Sweeper::default();
    let counts = sweeper.sweep(&Serial, &mut alley, &[0], Rules::new(STEP, 8));
    for impact in sweeper.impacts() {
        println!("it strikes wall {} after {:.2} ms", impact.pair, 1000.0 * impact.time);
    }
    assert_eq!(counts.impacts, 3);
}
