//! Each component's attributes. One is honoured, or changes no motion, or is refused unless it has SOFA's default.

use super::components::{ElementKind, Primitive};
use super::document::{parse_bool, words};

const COMMON: &str = "name template printLog tags color listening bbox componentState";
const OF_COLLISION_MODELS: &str = "active moving simulated selfCollision group contactDistance proximity contactStiffness contactResponse \
    contactFriction contactRestitution bothSide computeNormals useCurvature displayFreePosition topology";
const OF_CONSTRAINTS: &str = "object1 object2 group";

pub(super) enum Treatment {
    /// It is honoured, or changes no motion.
    Accepted,
    /// It would change the motion.
    Refused,
    /// SOFA ignores it too.
    Unknown,
}

impl ElementKind {
    /// Those that are honoured, or change no motion.
    pub(super) fn attributes(self) -> impl Iterator<Item = &'static str> {
        let lists = match self {
            Self::Node => {
                ["activated sleeping gravity dt", "time animate canChangeSleepingState multiThreadSimulation"]
            }
            Self::Pipeline => ["depth verbose", ""],
            Self::Phases => ["box", ""],
            Self::Intersection => [
                "alarmDistance contactDistance continuousCollisionType useLineLine",
                "angleCone coneFactor filterIntersection maxIterations tolerance",
            ],
            Self::Response => ["response responseParams rules variables", ""],
            Self::MechanicalObject => [
                "position velocity src size useTopology scale scale3d sx sy sz rotation rx ry rz translation dx dy dz rotation2 rx2 ry2 \
                 rz2 translation2 dx2 dy2 dz2",
                "force derivX reserve restScale rest_position free_position free_velocity reset_position reset_velocity topology",
            ],
            Self::Mass => [
                "totalMass totalmass vertexMass mass filename",
                "separateGravity preserveTotalMass compute_mapping_inertia rayleighStiffness topology",
            ],
            Self::CollisionModel(Primitive::Sphere) => ["radius listRadius", OF_COLLISION_MODELS],
            Self::CollisionModel(Primitive::Box) => ["extents defaultExtent", OF_COLLISION_MODELS],
            Self::CollisionModel(Primitive::Capsule) => {
                ["listCapsuleRadii defaultRadius radii heights", OF_COLLISION_MODELS]
            }
            Self::CollisionModel(_) => [OF_COLLISION_MODELS, ""],
            Self::MeshLoader => [
                "filename flipNormals scale scale3d rotation translation",
                "handleSeams triangulate createSubelements loadMaterial material forceBinary mergePositionUsingMap",
            ],
            Self::Topology => {
                ["src filename fileTopology position points edges lines triangles quads", "computeAllBuffers uv"]
            }
            Self::Mapping => [
                "input output index indexFromEnd rigidIndexPerPoint initialPoints globalToLocalCoords",
                "geometricStiffness applyRestPosition mapMatrices",
            ],
            Self::FixedConstraint => ["indices fixAll activate_projectVelocity", "group topology"],
            Self::BilateralConstraint => {
                ["first_point second_point rest_vector activate keepOrientationDifference", OF_CONSTRAINTS]
            }
            Self::SlidingConstraint => ["sliding_point axis_1 axis_2", OF_CONSTRAINTS],
            Self::Gravity => ["gravity", ""],
            Self::OdeSolver => [
                "rayleighMass rayleighStiffness vdamping",
                "symplectic trapezoidalScheme solveConstraint threadSafeVisitor computeResidual verbose linearSolver newtonSolver order \
                 iterations tolerance threshold beta gamma steps newtonError explicitIntegration",
            ],
            _ => ["", ""],
        };
        lists.into_iter().chain([COMMON]).flat_map(str::split_whitespace)
    }

    /// Those that would change the motion, each with the numbers that would not.
    fn refused(self) -> &'static [(&'static str, &'static [f32])] {
        match self {
            Self::Intersection => &[("useSphereTriangle", &[1.0])],
            Self::MechanicalObject => &[("externalForce", &[0.0])],
            Self::Mass => &[("indices", &[]), ("localRange", &[-1.0]), ("rayleighMass", &[0.0])],
            Self::CollisionModel(_) => &[("collisionElementActiver", &[])],
            Self::MeshLoader => &[
                ("transformation", &[1.0, 0.0, 0.0, 0.0, 0.0]),
                ("onlyAttachedPoints", &[0.0]),
                ("headerSize", &[80.0]),
            ],
            Self::Topology => &[("tetrahedra", &[]), ("tetras", &[]), ("hexahedra", &[]), ("hexas", &[])],
            Self::Mapping => &[
                ("mapForces", &[1.0]),
                ("mapConstraints", &[1.0]),
                ("mapMasses", &[1.0]),
                ("isMechanical", &[1.0]),
                ("useX0", &[0.0]),
                ("filename", &[]),
                ("fileRigidMapping", &[]),
                ("repartition", &[]),
            ],
            Self::FixedConstraint | Self::SlidingConstraint => &[("endTime", &[-1.0])],
            Self::BilateralConstraint => {
                &[("endTime", &[-1.0]), ("load", &[1.0]), ("merge", &[0.0]), ("activateAtIteration", &[0.0])]
            }
            Self::OdeSolver => &[("firstOrder", &[0.0])],
            _ => &[],
        }
    }

    pub(super) fn treatment(self, key: &str, value: &str) -> Treatment {
        if let Some((_, usual)) = self.refused().iter().find(|(known, _)| *known == key) {
            let number = |word: &str| parse_bool(word).map(f32::from).or_else(|| word.parse().ok());
            // The usual numbers repeat, as in a list of zeros or an identity matrix.
            let mut usual = usual.iter().cycle();
            let is_usual = words(value).all(|word| usual.next().is_some_and(|&usual| number(word) == Some(usual)));
            return if is_usual { Treatment::Accepted } else { Treatment::Refused };
        }
        let is_accepted = matches!(self, Self::AnimationLoop | Self::GroupManager)
            || self == Self::Intersection && key.starts_with("use")
            || key.starts_with("show")
            || key.starts_with("draw")
            || self.attributes().any(|known| known == key);
        if is_accepted { Treatment::Accepted } else { Treatment::Unknown }
    }
}
