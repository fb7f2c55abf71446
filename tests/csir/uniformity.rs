//! Uniformity analysis. In each case `same` is a uniform `:bool`, and `own` one that differs between invocations.

use chrisgfx::csir::uniformity::{Kind, Need, Severity, Step, failures};
use chrisgfx::csir::{Module, Op, verify};

use crate::read;

fn compute(functions: &str, body: &str) -> Module<'static> {
    let module = read(&format!(
        "(:module :compute (:struct flag (on :bool))
           (:global group :input :uvec3 :built-in :workgroup-id)
           (:global index :input :uint :built-in :local-invocation-index)
           (:global fixed :storage flag :binding 0 :access :read) (:global changing :storage flag :binding 1)
           (:global shared :workgroup flag) (:global table :private flag :initializer (flag t))
           (:function wait-if ((unused :bool) (condition :bool)) :void {wait} (:return))
           {functions}
           (:function main () :void
             (%1 (:load group)) (%2 (:extract %1 0)) (same (:less %2 (:uint 1)))
             (%3 (:load index)) (own (:less %3 (:uint 1))) (v (:var :bool)) (:store v same)
             {body} (:return))
           (:entry-point main :workgroup-size (4 1 1)))",
        wait = when("condition", "(:barrier) (:exit-if)"),
    ));
    verify(&module).unwrap_or_else(|error| panic!("{error}"));
    module
}

fn when(condition: &str, block: &str) -> String {
    format!("(:if {condition} (:then {block}) (:else (:exit-if)))")
}

fn repeat(body: &str, continuing: &str) -> String {
    format!("(:loop (:body {body}) (:continuing {continuing}))")
}

fn count(module: &Module) -> usize {
    failures(module, &|_| Severity::Error).unwrap().iter().len()
}

/// Waits if the variable `v` holds true.
const WAIT_ON_V: &str = "(%9 (:load v)) (:call wait-if own %9)";

#[test]
fn a_barrier_fails_exactly_where_invocations_may_have_parted() {
    let (leave, set) = (when("own", "(:exit-loop)"), when("own", "(:store v (:bool t)) (:exit-if)"));
    let wait_on = |global| format!("(%7 (:load {global})) (%8 (:extract %7 0)) (:call wait-if own %8)");
    let cases = [
        (0, when("same", "(:barrier) (:exit-if)")),
        (2, when("own", "(:barrier) (:barrier) (:exit-if)")),
        (0, when("own", "(:exit-if)") + "(:barrier)"),
        (1, when("own", "(:return)") + "(:barrier)"),
        (0, when("same", "(:return)") + "(:barrier)"),
        (1, repeat("(:barrier) (:continue)", "(:break-if own)")),
        (0, repeat("(:barrier) (:continue)", "(:break-if same)")),
        (1, repeat(&format!("(:barrier) {leave} (:continue)"), "(:next-iteration)")),
        (0, repeat(&format!("(:barrier) {leave} (:exit-loop)"), "(:next-iteration)")),
        (0, repeat(&format!("{leave} (:continue)"), "(:next-iteration)") + "(:barrier)"),
        (1, repeat(&(when("own", "(:return)") + "(:continue)"), "(:break-if same)") + "(:barrier)"),
        (1, repeat(&(when("own", "(:continue)") + "(:barrier) (:continue)"), "(:break-if same)")),
        (1, "(x (:if own :bool (:then (:exit-if (:bool t))) (:else (:exit-if same)))) (:call wait-if same x)".into()),
        (0, WAIT_ON_V.into()),
        (1, format!("{set} {WAIT_ON_V}")),
        (0, format!("{set} (:store v same) {WAIT_ON_V}")),
        (0, format!("{WAIT_ON_V} (:store v own)")),
        (0, format!("(:if same (:then (:store v own) (:return)) (:else (:exit-if))) {WAIT_ON_V}")),
        (1, repeat(&format!("{WAIT_ON_V} (:store v own) (:continue)"), "(:break-if same)")),
        (0, repeat(&format!("{WAIT_ON_V} (:store v own) (:continue)"), "(:store v same) (:break-if same)")),
        (1, repeat("(:store v (:bool t)) (:continue)", "(:break-if own)") + WAIT_ON_V),
        (0, wait_on("fixed")),
        (0, wait_on("table")),
        (1, wait_on("changing")),
        (1, wait_on("shared")),
    ];
    for (expected, body) in cases {
        assert_eq!(count(&compute("", &body)), expected, "{body}");
    }
}

#[test]
fn results_depend_on_the_arguments_of_their_own_call() {
    let functions = "(:function first ((a :bool) (b :bool)) :bool (:return a))
        (:function put ((to (:pointer :function :bool)) (value :bool)) :void (:store to value) (:return))
        (:function mine () :bool (%1 (:load index)) (%2 (:less %1 (:uint 1))) (:return %2))";
    let cases = [
        (0, "(:call first own own) (x (:call first same own)) (:store v x)"),
        (1, "(x (:call first own same)) (:store v x)"),
        (1, "(x (:call mine)) (:store v x)"),
        (1, "(:call put v own)"),
        (0, "(:call put v own) (:call put v same)"),
    ];
    for (expected, body) in cases {
        assert_eq!(count(&compute(functions, &format!("{body} {WAIT_ON_V}"))), expected, "{body}");
    }
}

#[test]
fn a_failure_says_which_call_is_at_fault_and_how() {
    let functions =
        "(:function peek ((v (:pointer :function :bool))) :void (x (:load v)) (:call wait-if x x) (:return))
        (:function alone () :void (%1 (:load index)) (x (:less %1 (:uint 1))) (:call wait-if x x) (:return))";
    let cases = [
        (when("own", "(:call wait-if same same) (:exit-if)"), Kind::ControlFlow, None, 1),
        ("(:call wait-if same own)".into(), Kind::Argument, Some(1), 1),
        ("(:store v own) (:call peek v)".into(), Kind::Contents, Some(0), 2),
        ("(:call alone)".into(), Kind::Argument, Some(1), 2),
    ];
    for (body, kind, parameter, calls) in cases {
        let module = compute(functions, &body);
        let found = failures(&module, &|_| Severity::Warning).unwrap();
        let failure = found.iter().next().unwrap();
        assert_eq!((failure.kind(), failure.parameter(), failure.severity()), (kind, parameter, Severity::Warning));
        let origin: Vec<_> = failure.origin().unwrap().collect();
        assert_eq!(module.function_of(origin[0]), module.entry_point());
        assert!(
            origin.iter().map(|&id| module.inst(id).op).eq([Op::Call].repeat(calls).into_iter().chain([Op::Barrier]))
        );
        assert!(matches!(failure.path().last(), Some(Step::Value(id)) if module.inst(id).op == Op::Load));
        assert_eq!(failures(&module, &|_| Severity::Off).unwrap().iter().len(), 0);
    }
}

#[test]
fn a_patch_output_needs_every_invocation_to_store_the_same() {
    let needs = |body: &str| {
        let module = read(&format!(
            "(:module :tessellation-control (:global id :input :int :built-in :invocation-id)
               (:global tags :input (:array :int 32) :location 0)
               (:global each :output (:array :int 3) :location 0) (:global whole :output :int :location 1 :patch t)
               (:function main () :void (i (:load id)) (own (:equal i (:int 0))) {body} (:return))
               (:entry-point main :output-vertices 3))"
        ));
        verify(&module).unwrap();
        let found = failures(&module, &|_| Severity::Error).unwrap();
        found.iter().map(|failure| (failure.need(), failure.kind())).collect::<Vec<_>>()
    };
    assert_eq!(needs("(p (:access tags (:int 0))) (x (:load p)) (:store whole x)"), []);
    assert_eq!(needs("(p (:access each i)) (:store p i)"), []);
    assert_eq!(needs("(p (:access tags i)) (x (:load p)) (:store whole x)"), [(Need::Stored, Kind::Stored)]);
    assert_eq!(needs(&when("own", "(:store whole i) (:exit-if)")), [(Need::ControlFlow, Kind::ControlFlow)]);
}

#[test]
fn a_huge_function_is_followed_coarsely_and_misses_nothing() {
    let bulk = "(:var :int)".repeat(400) + &when("same", "(:exit-if)").repeat(400);
    assert_eq!(count(&compute("", &format!("{bulk} {WAIT_ON_V}"))), 0);
    assert_eq!(count(&compute("", &format!("{bulk} (:store v own) {WAIT_ON_V}"))), 1);
}
