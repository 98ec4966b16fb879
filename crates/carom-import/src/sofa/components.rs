//! The components that Carom knows, under their old and new names, and the attributes of each.

/// What a collision model is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Primitive {
    Sphere,
    Box,
    Capsule,
    Triangle,
    Line,
    Point,
}

/// What an XML element stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ElementKind {
    Node,
    Pipeline,
    /// A broad phase, a narrow phase, or both.
    Phases,
    Intersection,
    Response,
    GroupManager,
    AnimationLoop,
    MechanicalObject,
    Mass,
    CollisionModel(Primitive),
    ObjLoader,
    Topology,
    RigidMapping,
    FixedConstraint,
    OdeSolver,
    /// Skipped if it serves only what is drawn, and otherwise refused.
    OtherLoader,
    /// Skipped if it moves no collision model, and otherwise refused.
    OtherMapping,
    Visual,
    /// It changes no motion.
    Skipped,
    DeformableForceField,
    Unknown,
}

/// Each kind's names, current ones before old ones.
const NAMES: [(ElementKind, &str); 20] = [
    (ElementKind::Node, "Node"),
    (ElementKind::Pipeline, "CollisionPipeline DefaultPipeline"),
    (
        ElementKind::Phases,
        "BruteForceBroadPhase BVHNarrowPhase DirectSAPNarrowPhase IncrSAP DirectSAP BruteForceDetection",
    ),
    (
        ElementKind::Intersection,
        "DiscreteIntersection MinProximityIntersection NewProximityIntersection LocalMinDistance CCDTightInclusionIntersection",
    ),
    (ElementKind::Response, "CollisionResponse DefaultContactManager"),
    (ElementKind::GroupManager, "DefaultCollisionGroupManager"),
    (ElementKind::AnimationLoop, "DefaultAnimationLoop FreeMotionAnimationLoop"),
    (ElementKind::MechanicalObject, "MechanicalObject"),
    (ElementKind::Mass, "UniformMass"),
    (ElementKind::CollisionModel(Primitive::Sphere), "SphereCollisionModel Sphere SphereModel TSphereModel"),
    (ElementKind::CollisionModel(Primitive::Box), "OBBCollisionModel OBB OBBModel TOBBModel"),
    (ElementKind::CollisionModel(Primitive::Capsule), "CapsuleCollisionModel Capsule CapsuleModel TCapsuleModel"),
    (ElementKind::CollisionModel(Primitive::Triangle), "TriangleCollisionModel Triangle TriangleModel TTriangleModel"),
    (ElementKind::CollisionModel(Primitive::Line), "LineCollisionModel Line LineModel TLineModel"),
    (ElementKind::CollisionModel(Primitive::Point), "PointCollisionModel Point PointModel TPointModel"),
    (ElementKind::ObjLoader, "MeshOBJLoader MeshObjLoader"),
    (ElementKind::Topology, "MeshTopology Mesh TriangleSetTopologyContainer"),
    (ElementKind::RigidMapping, "RigidMapping"),
    (ElementKind::FixedConstraint, "FixedProjectiveConstraint FixedConstraint"),
    (ElementKind::OdeSolver, "EulerImplicitSolver EulerExplicitSolver RungeKutta2Solver RungeKutta4Solver"),
];

const COMMON_ATTRIBUTES: &str = "name template printLog tags color";
const TRANSFORM_ATTRIBUTES: &str = "scale scale3d sx sy sz rotation rx ry rz translation dx dy dz";
const COLLISION_MODEL_ATTRIBUTES: &str = "active moving simulated selfCollision group contactDistance proximity contactStiffness \
                         contactResponse contactFriction contactRestitution bothSide";

/// The names to suggest for a misspelt one.
pub(super) fn known_names() -> impl Iterator<Item = &'static str> {
    let skipped = [
        "RequiredPlugin",
        "VisualStyle",
        "OglModel",
        "CGLinearSolver",
        "LCPConstraintSolver",
        "UncoupledConstraintCorrection",
    ];
    NAMES.into_iter().flat_map(|(_, names)| names.split(' ')).chain(skipped)
}

impl ElementKind {
    pub(super) fn of(tag: &str) -> Self {
        let starts = |parts: &[&str]| parts.iter().any(|part| tag.starts_with(part));
        let ends = |parts: &[&str]| parts.iter().any(|part| tag.ends_with(part));
        match NAMES.into_iter().find(|(_, names)| names.split(' ').any(|name| name == tag)) {
            Some((kind, _)) => kind,
            None if starts(&["RungeKutta"]) && ends(&["Solver"]) => Self::OdeSolver,
            None if ends(&["FEMForceField", "SpringForceField"]) => Self::DeformableForceField,
            None if starts(&["Ogl", "Light"]) || tag.contains("Visual") || ends(&["Light", "Camera", "Setting"]) => {
                Self::Visual
            }
            None if ends(&["RequiredPlugin", "LinearSolver", "ConstraintSolver", "ConstraintCorrection"]) => {
                Self::Skipped
            }
            None if starts(&["Sparse"]) && ends(&["Solver"]) => Self::Skipped,
            None if ends(&["Loader"]) => Self::OtherLoader,
            None if ends(&["Mapping"]) => Self::OtherMapping,
            None => Self::Unknown,
        }
    }

    pub(super) fn is_skipped(self) -> bool {
        matches!(self, Self::Visual | Self::Skipped)
    }

    pub(super) fn is_mapping(self) -> bool {
        matches!(self, Self::RigidMapping | Self::OtherMapping)
    }

    pub(super) fn primitive(self) -> Option<Primitive> {
        if let Self::CollisionModel(primitive) = self { Some(primitive) } else { None }
    }

    /// Its attributes, whether they are used or are known to have no effect.
    pub(super) fn attributes(self) -> impl Iterator<Item = &'static str> {
        let lists = match self {
            Self::Node => ["activated gravity dt", ""],
            Self::Pipeline => ["depth verbose", ""],
            Self::Phases => ["box", ""],
            Self::Intersection => {
                ["alarmDistance contactDistance continuousCollisionType", "angleCone coneFactor filterIntersection"]
            }
            Self::Response => ["response responseParams", ""],
            Self::MechanicalObject => ["position velocity src", TRANSFORM_ATTRIBUTES],
            Self::Mass => ["totalMass totalmass vertexMass mass filename", ""],
            Self::CollisionModel(Primitive::Sphere) => ["radius listRadius", COLLISION_MODEL_ATTRIBUTES],
            Self::CollisionModel(Primitive::Box) => ["extents defaultExtent", COLLISION_MODEL_ATTRIBUTES],
            Self::CollisionModel(Primitive::Capsule) => {
                ["listCapsuleRadii defaultRadius radii heights", COLLISION_MODEL_ATTRIBUTES]
            }
            Self::CollisionModel(_) => [COLLISION_MODEL_ATTRIBUTES, ""],
            Self::ObjLoader => ["filename flipNormals handleSeams triangulate", TRANSFORM_ATTRIBUTES],
            Self::Topology => ["src filename position edges triangles quads", ""],
            Self::RigidMapping => ["input output index globalToLocalCoords", ""],
            Self::FixedConstraint => ["indices fixAll", ""],
            Self::OdeSolver => ["rayleighMass rayleighStiffness", ""],
            _ => ["", ""],
        };
        lists.into_iter().chain([COMMON_ATTRIBUTES]).flat_map(str::split_whitespace)
    }

    /// Whether an attribute with this value needs no warning.
    pub(super) fn accepts(self, key: &str, value: &str) -> bool {
        let all_are = |usual| value.split_whitespace().all(|word| word.parse() == Ok(usual));
        match (self, key) {
            (Self::AnimationLoop | Self::GroupManager, _) => true,
            (Self::Intersection, _) if key.starts_with("use") => true,
            (Self::MechanicalObject, "force" | "externalForce" | "derivX" | "reserve") => all_are(0.0_f32),
            (Self::MechanicalObject, "restScale") => all_are(1.0),
            _ => key.starts_with("show") || key.starts_with("draw") || self.attributes().any(|known| known == key),
        }
    }
}
