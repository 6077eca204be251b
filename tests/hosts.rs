//! What a selftest cannot see of the hosts: output, leaks and a world with no capabilities.

mod in_process;

use in_process::{Run, compile, tiers};
use pat_runtime::hosts::GROUPS;

fn runs(source: &str) -> Vec<(&'static str, Run)> {
    let program = compile(source).unwrap_or_else(|error| panic!("{}", error.render(false)));
    tiers().iter().map(|tier| (tier.name, tier.run(&program))).collect()
}

#[test]
fn parallel_output_comes_in_input_order_and_ends_at_the_first_error() {
    let source = "
        fn work(n) {
          sleep_ms(20 - 5 * n)
          print(n)
          eprint(-n)
          if n >= 3 then fail(\"stop at \" + n) end
        }
        print(try_call(|| { parallel_map([1, 2, 3, 4], work) }))
        parallel_map([0], |x| { print(try_call(|| { parallel_map([1, 2, 3, 4], work) })) })";
    for (tier, Run { outcome, .. }) in runs(source) {
        assert_eq!(outcome.output, "1\n2\n3\n[error, stop at 3]\n".repeat(2), "{tier}");
        assert_eq!(outcome.errors, "-1\n-2\n-3\n".repeat(2), "{tier}");
    }
}

#[test]
fn paused_blocks_and_abandoned_fibers_are_freed() {
    let source = "
        let held = [\"a string that lives on the heap\"]
        let paused = budgeted(0) { for x in held { print(x) } }
        let round_a_block = || { budgeted(600000) { [held, fiber_yield(), print(\"never\")] } }
        for i in range(1, 100) do
          let fiber = fiber_new(round_a_block)
          fiber_resume(fiber)
        end
        print(paused[0])";
    for (tier, run) in runs(source) {
        assert_eq!((run.outcome.output.as_str(), run.leaked), ("paused\n", 0), "{tier}: {}", run.outcome.errors);
    }
}

#[test]
fn a_world_without_capabilities_cannot_reach_outside() {
    for group in GROUPS.iter().filter(|group| ["Files", "Folders", "Processes", "TCP"].contains(&group.title)) {
        for host in group.hosts {
            let source = format!("{}({})", host.name, vec!["unit"; host.min_arguments()].join(", "));
            for (tier, Run { outcome, .. }) in runs(&source) {
                assert!(outcome.errors.contains("capability"), "{tier}, {source}: {}", outcome.errors);
            }
        }
    }
}
