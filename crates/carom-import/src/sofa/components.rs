//! The components that Carom knows, under their old and new names.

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
    /// Of an OBJ or an STL file.
    MeshLoader,
    Topology,
    /// A rigid one, or an identity.
    Mapping,
    FixedConstraint,
    BilateralConstraint,
    SlidingConstraint,
    Gravity,
    OdeSolver,
    /// Another loader, or an engine. It is skipped unless a body needs what it gives, and then refused.
    OtherSource,
    /// A grid, or a topology of volumes. The same holds.
    OtherTopology,
    /// Skipped if it moves no collision model, and otherwise refused.
    OtherMapping,
    Visual,
    /// It changes no motion.
    Skipped,
    /// Only a body that deforms or flows has one.
    Deformable,
    Unknown,
}

/// Each kind's names, current ones before old ones.
const NAMES: [(ElementKind, &str); 25] = [
    (ElementKind::Node, "Node"),
    (ElementKind::Pipeline, "CollisionPipeline DefaultPipeline"),
    (
        ElementKind::Phases,
        "BruteForceBroadPhase BVHNarrowPhase DirectSAPNarrowPhase IncrSAP DirectSAP ParallelBruteForceBroadPhase ParallelBVHNarrowPhase \
         BruteForceDetection",
    ),
    (
        ElementKind::Intersection,
        "DiscreteIntersection MinProximityIntersection NewProximityIntersection LocalMinDistance CCDTightInclusionIntersection",
    ),
    (
        ElementKind::Response,
        "CollisionResponse RuleBasedContactManager DefaultContactManager RuleBasedCollisionResponse",
    ),
    (ElementKind::GroupManager, "DefaultCollisionGroupManager CollisionGroup"),
    (
        ElementKind::AnimationLoop,
        "DefaultAnimationLoop FreeMotionAnimationLoop ConstraintAnimationLoop MultiStepAnimationLoop",
    ),
    (ElementKind::MechanicalObject, "MechanicalObject"),
    (ElementKind::Mass, "UniformMass"),
    (ElementKind::CollisionModel(Primitive::Sphere), "SphereCollisionModel Sphere SphereModel TSphereModel"),
    (ElementKind::CollisionModel(Primitive::Box), "OBBCollisionModel OBB OBBModel TOBBModel"),
    (ElementKind::CollisionModel(Primitive::Capsule), "CapsuleCollisionModel Capsule CapsuleModel TCapsuleModel"),
    (ElementKind::CollisionModel(Primitive::Triangle), "TriangleCollisionModel Triangle TriangleModel TTriangleModel"),
    (ElementKind::CollisionModel(Primitive::Line), "LineCollisionModel Line LineModel TLineModel"),
    (ElementKind::CollisionModel(Primitive::Point), "PointCollisionModel Point PointModel TPointModel"),
    (ElementKind::MeshLoader, "MeshOBJLoader MeshSTLLoader MeshObjLoader"),
    (
        ElementKind::Topology,
        "MeshTopology TriangleSetTopologyContainer QuadSetTopologyContainer EdgeSetTopologyContainer PointSetTopologyContainer Mesh",
    ),
    (ElementKind::Mapping, "RigidMapping IdentityMapping RigidRigidMapping"),
    (ElementKind::FixedConstraint, "FixedProjectiveConstraint FixedConstraint"),
    (ElementKind::BilateralConstraint, "BilateralLagrangianConstraint BilateralInteractionConstraint"),
    (ElementKind::SlidingConstraint, "SlidingLagrangianConstraint SlidingConstraint"),
    (ElementKind::Gravity, "Gravity"),
    (
        ElementKind::OdeSolver,
        "EulerImplicitSolver EulerExplicitSolver RungeKutta2Solver RungeKutta4Solver CentralDifferenceSolver NewmarkImplicitSolver \
         VariationalSymplecticSolver BDFOdeSolver StaticSolver DampVelocitySolver EulerImplicit ImplicitEuler ImplicitEulerSolver \
         Euler EulerSolver EulerExplicit ExplicitEuler ExplicitEulerSolver RungeKutta2 RungeKutta4 CentralDifference Newmark \
         NewmarkImplicit VariationalSolver CGImplicit CGImplicitSolver Static DampVelocity",
    ),
    (
        ElementKind::Skipped,
        "RequiredPlugin CGLinearSolver LCPConstraintSolver UncoupledConstraintCorrection NewtonRaphsonSolver CholeskySolver CGSolver \
         ConjugateGradient PCGSolver MinResSolver MINRESSolver SVDSolver SVDLinear JacobiSolver BlockJacobiSolver SSORSolver \
         APIVersion InfoComponent AddDataRepository AddResourceRepository AddPluginRepository ContactListener Monitor ExtraMonitor \
         WriteState WriteTopology",
    ),
    (ElementKind::Visual, "VisualStyle OglModel ClipPlane LineAxis TrailRenderer DataDisplay ColorMap"),
];

/// Parts of the names of what only a deformable body or a fluid has.
const DEFORMABLE_PARTS: &str = "FEM Spring Corotational Hyperelastic TensorMass Plastic SPH Particle LennardJones PressureForceField \
    BeamInterpolation AdaptiveBeam MeshMatrixMass ShapeMatching";

/// The names to suggest for a misspelt one.
pub(super) fn known_names() -> impl Iterator<Item = &'static str> {
    NAMES.into_iter().flat_map(|(_, names)| names.split(' '))
}

impl ElementKind {
    pub(super) fn of(tag: &str) -> Self {
        let starts = |parts: &str| parts.split(' ').any(|part| tag.starts_with(part));
        let ends = |parts: &str| parts.split(' ').any(|part| tag.ends_with(part));
        let has = |parts: &str| parts.split(' ').any(|part| tag.contains(part));
        match NAMES.into_iter().find(|(_, names)| names.split(' ').any(|name| name == tag)) {
            Some((kind, _)) => kind,
            None if starts("RungeKutta") && ends("Solver") || ends("IntegrationScheme") => Self::OdeSolver,
            None if starts("Ogl Light") || has("Visual") || ends("Light Camera Setting Shader") => Self::Visual,
            None if has(DEFORMABLE_PARTS) => Self::Deformable,
            None if ends(
                "LinearSolver ConstraintSolver ConstraintCorrection Preconditioner OrderingMethod ProjectionMethod System",
            ) || starts("Eigen")
                || has("Sparse") && ends("Solver")
                || ends("SetTopologyModifier Algorithms Exporter MessageHandlerComponent") =>
            {
                Self::Skipped
            }
            None if ends("Loader Engine ROI FromIndices") => Self::OtherSource,
            None if ends("Topology TopologyContainer") => Self::OtherTopology,
            None if ends("Mapping") => Self::OtherMapping,
            None => Self::Unknown,
        }
    }

    pub(super) fn is_topology(self) -> bool {
        matches!(self, Self::Topology | Self::OtherTopology)
    }

    pub(super) fn is_skipped(self) -> bool {
        matches!(self, Self::Visual | Self::Skipped)
    }

    pub(super) fn is_mapping(self) -> bool {
        matches!(self, Self::Mapping | Self::OtherMapping)
    }

    pub(super) fn primitive(self) -> Option<Primitive> {
        if let Self::CollisionModel(primitive) = self { Some(primitive) } else { None }
    }
}
