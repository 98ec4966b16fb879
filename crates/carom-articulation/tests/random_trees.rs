//! Random trees, against what follows from their link poses alone by finite differences and Lagrange's equations.

use carom_articulation::{Description, Dynamics, Inertia, Isometry, LinkJoint, LinkJointKind, Tree, TreeLink, Vector};
use carom_math::nalgebra::{DMatrix, DVector, Matrix3, SimdValue, Vector6};
use simba::simd::AutoSimd;

const GRAVITY: Vector = Vector::new(1.0, -2.0, -9.0);

fn vector(random: &mut fastrand::Rng) -> Vector {
    Vector::from_fn(|_, _| 2.0 * random.f64() - 1.0)
}

fn speeds(tree: &Tree, random: &mut fastrand::Rng) -> Vec<f64> {
    (0..tree.velocity_count()).map(|_| 4.0 * random.f64() - 2.0).collect()
}

/// A tree with every kind of joint, welded and massless links, and some positions of it.
fn random_tree(random: &mut fastrand::Rng) -> (Tree, Vec<f64>) {
    let mut description = Description::default();
    for index in 0..8 {
        let mut link = TreeLink::new(format!("{index}"));
        link.parent = (index > 0).then(|| format!("{}", random.usize(..index)));
        link.pose = Isometry::new(vector(random), vector(random) * 2.0);
        let kinds = [LinkJointKind::Hinge, LinkJointKind::Hinge, LinkJointKind::Slide, LinkJointKind::Ball];
        link.joints = Vec::from_iter((0..random.usize(..3)).map(|number| {
            let mut joint = LinkJoint::new(format!("{index}.{number}"), kinds[random.usize(..4)]);
            (joint.axis, joint.reference) = (vector(random), random.f64());
            joint.anchor(vector(random)).armature(0.01 + 0.1 * random.f64())
        }));
        if index == 0 && random.bool() {
            link.joints = vec![LinkJoint::free("base")];
        }
        if index == 0 || random.u8(..4) > 0 {
            let tensor = Matrix3::from_diagonal(&vector(random).map(|part| 0.2 + 0.05 * part));
            let own = Inertia::new(0.5 + random.f64(), Vector::zeros(), tensor);
            link.inertia = own.moved(&Isometry::new(vector(random), vector(random)));
        }
        description.links.push(link);
    }
    let tree = Tree::new(description).unwrap();
    let positions = advanced(&tree, tree.initial_positions(), &speeds(&tree, random), 3.0);
    (tree, positions)
}

fn advanced(tree: &Tree, positions: &[f64], velocities: &[f64], time: f64) -> Vec<f64> {
    let mut positions = positions.to_vec();
    tree.advance(&mut positions, velocities, time);
    positions
}

fn at(tree: &Tree, positions: &[f64]) -> Dynamics {
    let mut dynamics = Dynamics::default();
    dynamics.set_positions(tree, positions);
    dynamics
}

/// The Jacobian of a link's centre of mass, and its inertia in the world.
fn centre_jacobian(tree: &Tree, dynamics: &Dynamics, link: usize) -> (DMatrix<f64>, Inertia) {
    let inertia = tree.description().links[link].inertia.moved(&dynamics.link_pose(tree, link));
    let mut rows = vec![0.0; 6 * tree.velocity_count()];
    dynamics.jacobian(tree, link, inertia.centre(), &mut rows);
    (DMatrix::from_row_slice(6, tree.velocity_count(), &rows), inertia)
}

fn momentum(inertia: &Inertia, motion: &DVector<f64>) -> DVector<f64> {
    let spin = inertia.tensor() * motion.fixed_rows::<3>(3);
    DVector::from_iterator(6, (motion.fixed_rows::<3>(0) * inertia.mass()).iter().chain(&spin).copied())
}

#[test]
fn a_joint_moves_its_link_about_its_anchor_from_its_reference() {
    let mut link = TreeLink::new("link");
    link.pose = Isometry::translation(1.0, 0.0, 0.0);
    link.joints = vec![LinkJoint::hinge("hinge", [0.0, 0.0, -2.0]).anchor([-1.0, 0.0, 0.0]).armature(1.0)];
    link.joints[0].reference = 0.5;
    let mut description = Description::default();
    description.links.push(link);
    let tree = Tree::new(description).unwrap();
    for angle in [0.0, 1.0, -3.0, 100.0] {
        let expected = Isometry::rotation(Vector::z() * -angle) * Isometry::translation(1.0, 0.0, 0.0);
        let pose = at(&tree, &[0.5 + angle]).link_pose(&tree, 0);
        assert!((pose.to_matrix() - expected.to_matrix()).amax() < 1e-12);
    }
}

#[test]
fn jacobians_are_the_rates_of_the_poses() {
    for mut random in (0..40).map(fastrand::Rng::with_seed) {
        let (tree, positions) = random_tree(&mut random);
        let velocities = speeds(&tree, &mut random);
        let [before, now, after] =
            [-1e-6, 0.0, 1e-6].map(|time| at(&tree, &advanced(&tree, &positions, &velocities, time)));
        for (link, own) in tree.description().links.iter().enumerate() {
            let [from, to] = [&before, &after].map(|own| own.link_pose(&tree, link));
            let centre = own.inertia.centre().into();
            let (shift, turn) =
                (to.transform_point(&centre) - from.transform_point(&centre), to.rotation / from.rotation);
            let expected =
                Vector6::from_iterator(shift.iter().chain(&(turn.imag() * 2.0 * turn.w.signum())).copied()) / 2e-6;
            let motion = centre_jacobian(&tree, &now, link).0 * DVector::from_column_slice(&velocities);
            assert!((motion - expected).amax() < 1e-6);
        }
    }
}

#[test]
fn inverse_dynamics_gives_the_rate_of_each_links_momentum() {
    for mut random in (0..40).map(fastrand::Rng::with_seed) {
        let (tree, positions) = random_tree(&mut random);
        let [velocities, accelerations] = [(); 2].map(|()| DVector::from_vec(speeds(&tree, &mut random)));
        let armatures = DVector::from_iterator(velocities.len(), tree.nodes()[1..].iter().map(|node| node.armature));
        let (mut expected, mut dynamics) = (accelerations.component_mul(&armatures), at(&tree, &positions));
        for link in 0..8 {
            let [before, after] = [-1e-5, 1e-5].map(|time| {
                let mean = &velocities + &accelerations * (0.5 * time);
                let (jacobian, inertia) =
                    centre_jacobian(&tree, &at(&tree, &advanced(&tree, &positions, mean.as_slice(), time)), link);
                momentum(&inertia, &(jacobian * (&velocities + &accelerations * time)))
            });
            let (jacobian, inertia) = centre_jacobian(&tree, &dynamics, link);
            let weight = DVector::from_iterator(6, (GRAVITY * inertia.mass()).iter().copied().chain([0.0; 3]));
            expected += jacobian.transpose() * ((after - before) / 2e-5 - weight);
        }
        let count = velocities.len();
        let (mut forces, mut bias, mut matrix) = (vec![0.0; count], vec![0.0; count], vec![0.0; count * count]);
        dynamics.set_velocities(&tree, velocities.as_slice());
        dynamics.inverse_dynamics(&tree, GRAVITY, Some(accelerations.as_slice()), &mut forces);
        assert!((DVector::from_column_slice(&forces) - &expected).norm() <= 1e-6 * expected.norm());

        dynamics.forward_dynamics(&tree, GRAVITY, &mut forces, &mut bias);
        assert!((DVector::from_vec(forces) - &accelerations).norm() < 1e-8);
        dynamics.mass_matrix(&tree, &mut matrix);
        let total = DMatrix::from_row_slice(count, count, &matrix) * accelerations + DVector::from_vec(bias);
        assert!((total - &expected).norm() <= 1e-6 * expected.norm());
    }
}

#[test]
fn eight_copies_in_lanes_get_the_bits_that_each_gets_alone() {
    type Lanes = AutoSimd<[f64; 8]>;
    fn step<T: carom_articulation::Number>(tree: &Tree, positions: &mut [T], velocities: &mut [T]) {
        let (mut dynamics, mut forces) = (Dynamics::default(), vec![T::zero(); velocities.len()]);
        dynamics.set_positions(tree, positions);
        dynamics.set_velocities(tree, velocities);
        dynamics.forward_dynamics(tree, GRAVITY.map(T::splat), &mut forces, &mut velocities.to_vec());
        velocities.iter_mut().zip(forces).for_each(|(velocity, rate)| *velocity += rate * T::splat(0.01));
        tree.advance(positions, velocities, 0.01);
    }
    for mut random in (0..10).map(fastrand::Rng::with_seed) {
        let (tree, positions) = random_tree(&mut random);
        let mut copies = [(); 8].map(|()| (positions.clone(), speeds(&tree, &mut random)));
        let mut wide_positions = Vec::from_iter(positions.iter().map(|&own| Lanes::splat(own)));
        let mut wide_velocities = Vec::from_iter(
            (0..tree.velocity_count()).map(|index| AutoSimd(copies.each_ref().map(|copy| copy.1[index]))),
        );
        for _ in 0..5 {
            step(&tree, &mut wide_positions, &mut wide_velocities);
            copies.iter_mut().for_each(|(positions, velocities)| step(&tree, positions, velocities));
        }
        for (lane, (positions, _)) in copies.iter().enumerate() {
            assert!(positions.iter().zip(&wide_positions).all(|(own, wide)| own.to_bits() == wide.0[lane].to_bits()));
        }
    }
}

#[test]
fn the_packed_kernels_give_the_bias_and_the_mass_matrix_of_the_plain_ones() {
    use carom_articulation::packed::{MassFactor, PackedTree};
    const BLOCKS: usize = MassFactor::MAX_BLOCKS;
    let (mut random, simd, gravity) =
        (fastrand::Rng::with_seed(5), carom_simd::baseline(), Vector::new(1.0, -9.0, 2.0));
    let (mut packed, mut mass) = (PackedTree::default(), MassFactor::default());
    for (tree, positions) in (0..50).map(|_| random_tree(&mut random.fork())) {
        let (count, velocities) = (tree.velocity_count(), speeds(&tree, &mut fastrand::Rng::with_seed(1)));
        let (mut plain, mut expected, mut matrix) = (at(&tree, &positions), vec![0.0; count], vec![0.0; count * count]);
        plain.set_velocities(&tree, &velocities);
        plain.inverse_dynamics(&tree, gravity, None, &mut expected);
        plain.mass_matrix(&tree, &mut matrix);

        let (mut forces, mut pivots) = ([[0.0; 4]; BLOCKS], [[0.0; 4]; BLOCKS]);
        packed.load(&tree);
        mass.load(&tree, BLOCKS);
        packed.place(simd, &tree, &positions);
        packed.find_bias(simd, &tree, &gravity, &velocities, forces.as_flattened_mut());
        let (expected, head) =
            (DVector::from_vec(expected), |own: &[[f64; 4]]| DVector::from_row_slice(&own.as_flattened()[..count]));
        assert!((head(&forces) - &expected).amax() < 1e-10 * expected.amax());

        mass.update::<_, BLOCKS>(simd, &packed);
        mass.factor(simd, &tree, 0.0, &mut pivots);
        mass.reduce(simd, &mut forces);
        forces.as_flattened_mut().iter_mut().zip(pivots.as_flattened()).for_each(|(force, pivot)| *force *= pivot);
        mass.expand(simd, &mut forces);
        assert!((DMatrix::from_vec(count, count, matrix) * head(&forces) - &expected).amax() < 1e-8 * expected.amax());
    }
}
