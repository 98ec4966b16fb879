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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Node,
    Pipeline,
    /// A broad phase, a narrow phase, or both.
    Phases,
    Intersection,
    Response,
    GroupManager,
    Loop,
    State,
    Mass,
    Model(Primitive),
    ObjLoader,
    Topology,
    RigidMapping,
    Fixed,
    Solver,
    /// These two are skipped if they serve only what is drawn.
    OtherLoader,
    OtherMapping,
    Visual,
    /// It changes no motion.
    Skipped,
    Deformer,
    Unknown,
}

/// Each kind's names, the present ones first.
const NAMES: [(Kind, &str); 20] = [
    (Kind::Node, "Node"),
    (Kind::Pipeline, "CollisionPipeline DefaultPipeline"),
    (Kind::Phases, "BruteForceBroadPhase BVHNarrowPhase DirectSAPNarrowPhase IncrSAP DirectSAP BruteForceDetection"),
    (
        Kind::Intersection,
        "DiscreteIntersection MinProximityIntersection NewProximityIntersection LocalMinDistance CCDTightInclusionIntersection",
    ),
    (Kind::Response, "CollisionResponse DefaultContactManager"),
    (Kind::GroupManager, "DefaultCollisionGroupManager"),
    (Kind::Loop, "DefaultAnimationLoop FreeMotionAnimationLoop"),
    (Kind::State, "MechanicalObject"),
    (Kind::Mass, "UniformMass"),
    (Kind::Model(Primitive::Sphere), "SphereCollisionModel Sphere SphereModel TSphereModel"),
    (Kind::Model(Primitive::Box), "OBBCollisionModel OBB OBBModel TOBBModel"),
    (Kind::Model(Primitive::Capsule), "CapsuleCollisionModel Capsule CapsuleModel TCapsuleModel"),
    (Kind::Model(Primitive::Triangle), "TriangleCollisionModel Triangle TriangleModel TTriangleModel"),
    (Kind::Model(Primitive::Line), "LineCollisionModel Line LineModel TLineModel"),
    (Kind::Model(Primitive::Point), "PointCollisionModel Point PointModel TPointModel"),
    (Kind::ObjLoader, "MeshOBJLoader MeshObjLoader"),
    (Kind::Topology, "MeshTopology Mesh TriangleSetTopologyContainer"),
    (Kind::RigidMapping, "RigidMapping"),
    (Kind::Fixed, "FixedProjectiveConstraint FixedConstraint"),
    (Kind::Solver, "EulerImplicitSolver EulerExplicitSolver RungeKutta2Solver RungeKutta4Solver"),
];

const ON_ANY: &str = "name template printLog tags color";
const TRANSFORM: &str = "scale scale3d sx sy sz rotation rx ry rz translation dx dy dz";
const ON_MODELS: &str = "active moving simulated selfCollision group contactDistance proximity contactStiffness \
                         contactResponse contactFriction contactRestitution bothSide";

/// The names that a misspelt one might be.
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

impl Kind {
    pub(super) fn of(tag: &str) -> Self {
        let starts = |parts: &[&str]| parts.iter().any(|part| tag.starts_with(part));
        let ends = |parts: &[&str]| parts.iter().any(|part| tag.ends_with(part));
        match NAMES.into_iter().find(|(_, names)| names.split(' ').any(|name| name == tag)) {
            Some((kind, _)) => kind,
            None if starts(&["RungeKutta"]) && ends(&["Solver"]) => Self::Solver,
            None if ends(&["FEMForceField", "SpringForceField"]) => Self::Deformer,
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
        if let Self::Model(primitive) = self { Some(primitive) } else { None }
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
            Self::State => ["position velocity src", TRANSFORM],
            Self::Mass => ["totalMass totalmass vertexMass mass filename", ""],
            Self::Model(Primitive::Sphere) => ["radius listRadius", ON_MODELS],
            Self::Model(Primitive::Box) => ["extents defaultExtent", ON_MODELS],
            Self::Model(Primitive::Capsule) => ["listCapsuleRadii defaultRadius radii heights", ON_MODELS],
            Self::Model(_) => [ON_MODELS, ""],
            Self::ObjLoader => ["filename flipNormals handleSeams triangulate", TRANSFORM],
            Self::Topology => ["src filename position edges triangles quads", ""],
            Self::RigidMapping => ["input output index globalToLocalCoords", ""],
            Self::Fixed => ["indices fixAll", ""],
            Self::Solver => ["rayleighMass rayleighStiffness", ""],
            _ => ["", ""],
        };
        lists.into_iter().chain([ON_ANY]).flat_map(str::split_whitespace)
    }

    /// Whether an attribute with this value needs no warning (rule P46).
    pub(super) fn takes(self, key: &str, value: &str) -> bool {
        let all_are = |usual| value.split_whitespace().all(|word| word.parse() == Ok(usual));
        match (self, key) {
            (Self::Loop | Self::GroupManager, _) => true,
            (Self::Intersection, _) if key.starts_with("use") => true,
            (Self::State, "force" | "externalForce" | "derivX" | "reserve") => all_are(0.0_f32),
            (Self::State, "restScale") => all_are(1.0),
            _ => key.starts_with("show") || key.starts_with("draw") || self.attributes().any(|known| known == key),
        }
    }
}
