//! Each reader's corpus, and the way to give it an input. Those in PatLang have a script in `readers/`.

use std::cell::RefCell;
use std::io;
use std::path::Path;

use pat_compiler::{STACK_SIZE, decode, verify};
use pat_planner::{Options, Outcome};
use pat_runtime::world::logic::{Goal, LogicError, Rules, TableFile};
use pat_runtime::{Setup, Streams, World, hosts, with_stack};

use crate::corpus::{blocks, each_as, input, samples, text, texts};
use crate::front_ends::{LIBRARY, SelfHosted, in_rust};
use crate::fuzzer::{Input, Reader};
use crate::meaning::assert_layout_is_safe;
use crate::sandbox::{Ending, jit, run_program, run_reader};

const SCRIPT: &str = "main.patlang";

fn text_of(input: &Input, name: &str) -> String {
    String::from_utf8_lossy(&input[name]).into_owned()
}

/// Runs these files of `readers/` as one script.
fn run_scripts(names: &[&str], input: &Input) -> String {
    run_reader(&String::from_iter(names.iter().map(|name| text(&format!("tests/fuzz/readers/{name}.patlang")))), input)
}

/// The compiler's own tests give this script a small library, for which two functions stand in.
fn every_form() -> String {
    let script = text("compiler/tests/suite/every_form.patlang");
    script.replace("area.patlang", "pset.patlang") + "fn area(x) { x }\nfn twice(x) { x }\n"
}

/// Those that are made to use much of the language come several times.
fn scripts() -> Vec<Input> {
    let dense = [vec![every_form()], samples("scripts.txt")].concat();
    let dense = dense.iter().cycle().take(100).cloned();
    each_as(SCRIPT, texts(&["tests/language"], "patlang").into_iter().chain(blocks("patlang")).chain(dense))
}

/// Whatever compiles also verifies, an error can be drawn, and `pat fmt` keeps the meaning.
pub const COMPILER: Reader = Reader { name: "compiler", corpus: scripts, read: compile, quick_rounds: 1500 };

fn compile(input: &Input) -> String {
    let path = Path::new(SCRIPT);
    let compiled = decode(path, input[SCRIPT].clone()).and_then(|text| {
        assert_layout_is_safe(path, &text);
        in_rust(path, &text)
    });
    with_stack(STACK_SIZE, || match compiled {
        Ok(program) => verify(&program, hosts::signatures(), &LIBRARY).map(|()| String::new()).unwrap(),
        Err(error) => {
            let drawn = error.render(false);
            assert!(drawn.contains(&error.location().to_string()));
            drawn
        }
    })
}

/// The two front ends give the same IR, or draw the same error.
pub const FRONT_ENDS: Reader = Reader { name: "front_ends", corpus: scripts, read: compare, quick_rounds: 1400 };

fn compare(input: &Input) -> String {
    thread_local!(static FRONT_END: RefCell<SelfHosted> = SelfHosted::bundled().into());
    let (path, text) = (Path::new(SCRIPT), text_of(input, SCRIPT));
    FRONT_END.with_borrow_mut(|front_end| front_end.compare(path, &text)).unwrap_or_else(|why| panic!("{why}"));
    with_stack(STACK_SIZE, || in_rust(path, &text).err().map(|error| error.render(false)).unwrap_or_default())
}

/// Damaged IR is refused before it runs, or runs to some end.
pub const IR: Reader = Reader {
    name: "ir",
    corpus: || {
        let lower = "include \"compiler.patlang\"
                     print(json_text(lower_program(parse_program(tokenize(vfs_read(\"script\"))))))";
        each_as("ir.json", samples("scripts.txt").into_iter().map(|it| run_reader(lower, &input([("script", it)]))))
    },
    read: |input| run_scripts(&["ir"], input),
    quick_rounds: 150,
};

/// A program in a child world comes to the same end on both tiers.
pub const PROGRAMS: Reader = Reader {
    name: "programs",
    corpus: || {
        let folders = ["selftests/hosts", "selftests/logic", "selftests/planning", "selftests/worlds"];
        [scripts(), each_as(SCRIPT, texts(&folders, "patlang"))].concat()
    },
    read: run_on_both_tiers,
    quick_rounds: 150,
};

/// So does a call of any host with any values.
pub const HOST_CALLS: Reader =
    Reader { name: "host_calls", corpus: host_calls, read: run_on_both_tiers, quick_rounds: 150 };

fn host_calls() -> Vec<Input> {
    let (values, mut random) = (text("tests/fuzz/corpus/values.txt"), fastrand::Rng::with_seed(1));
    let values = Vec::from_iter(values.lines());
    let hosts = hosts::signatures().iter().filter(|host| !host.name.starts_with('$'));
    let programs = hosts.flat_map(|host| [host; 30]).map(|host| {
        let call = |_| {
            let count = random.usize(host.min..=host.max.unwrap_or(host.min + 2));
            // Most values are of the wrong kind, so neighbours in the list, which are alike, come together often.
            let near = random.usize(..values.len());
            let argument = |_| {
                let reach = if random.bool() { 4 } else { values.len() };
                values[(near + random.usize(..reach)) % values.len()]
            };
            format!(
                "print(try_call(|| {{ {}({}) }}))\n",
                host.name,
                Vec::from_iter((0..count).map(argument)).join(", ")
            )
        };
        String::from_iter((0..8).map(call))
    });
    each_as(SCRIPT, programs)
}

fn run_on_both_tiers(input: &Input) -> String {
    let source = text_of(input, SCRIPT);
    let [interpreted, compiled] = [None, jit(true)].map(|jit| run_program(&source, jit));
    let is_measured = |text: &str| ["_ms", "budgeted", "memory", "timeout"].iter().any(|word| text.contains(word));
    // The library's searches report progress by the clock, which takes steps.
    let counts_reports = source.contains("include") && interpreted.errors.contains("the step budget is spent");
    if !counts_reports && ![&source, &interpreted.errors, &compiled.errors].into_iter().any(|text| is_measured(text)) {
        assert_eq!(interpreted, compiled, "the tiers differ");
    }
    let Ending { errors, output, .. } = interpreted;
    errors + &output
}

/// Rules, and then a goal with its proofs or obstacles.
pub const DATALOG: Reader = Reader {
    name: "datalog",
    corpus: || {
        let programs = samples("datalog.txt").into_iter().chain([text("examples/access.dl") + "?- can_open(cy, F)"]);
        let parts = |(rules, goal): (&str, &str)| input([("rules.dl", rules.into()), ("goal", goal.into())]);
        programs.map(|program| parts(program.split_once("?-").unwrap())).collect()
    },
    read: |input| {
        ask(&text_of(input, "goal"), |world| {
            world.logic_mut()?.load_text("rules.dl", &text_of(input, "rules.dl"), Rules::Add)
        })
    },
    quick_rounds: 1000,
};

/// The same bytes as each format of table.
pub const TABLES: Reader = Reader {
    name: "tables",
    corpus: || each_as("table", samples("tables.txt")),
    read: |input| {
        let answer = |file: &str| {
            ask("row(A, B, C), B > 1", |world| {
                let (logic, format) = (world.logic_mut()?, pat_datalog::Format::of_file(Path::new(file)).unwrap());
                logic.load_table("row", &TableFile { name: file, bytes: &input["table"], format, header: None })?;
                Ok(())
            })
        };
        ["row.csv", "row.tsv", "row.facts"].map(answer).concat()
    },
    quick_rounds: 300,
};

fn ask(goal: &str, load: impl FnOnce(&mut World) -> Result<(), LogicError>) -> String {
    let streams = Streams { input: Box::new(io::empty()), output: Box::new(io::sink()), errors: Box::new(io::sink()) };
    let setup = Setup { streams, capabilities: Vec::new(), max_steps: Some(100_000), ..Setup::default() };
    let mut world = World::new(setup);
    let answered = load(&mut world).and_then(|()| {
        let goal = Goal::parse("goal", goal)?;
        world.logic_mut()?.max_computed = Some(1000);
        world.logic().check_defined(&goal, &[])?;
        assert_eq!(world.count_answers(&goal)?, world.ask(&goal)?.rows().len());
        world.explain(&goal, 3)
    });
    answered.map_or_else(|error| error.render(false), |_| String::new())
}

/// A domain and a problem, and then a short search.
pub const PDDL: Reader = Reader {
    name: "pddl",
    corpus: || {
        let file = |name| text(&format!("engines/pddl/tests/pddl/{name}.pddl"));
        let own = <[String; 2]>::try_from(samples("pddl.txt")).unwrap();
        let pairs = [["roads", "cheapest"].map(file), ["lamps", "lamps-problem"].map(file), own];
        pairs.map(|[domain, problem]| input([("domain.pddl", domain), ("problem.pddl", problem)])).into()
    },
    read: |input| with_stack(STACK_SIZE, || plan([text_of(input, "domain.pddl"), text_of(input, "problem.pddl")])),
    quick_rounds: 1000,
};

fn plan([domain_text, problem_text]: [String; 2]) -> String {
    let limits = || Options { max_states: Some(1000), max_memory: Some(20 << 20), ..Options::default() };
    let planned = pat_pddl::read(&domain_text, &problem_text).and_then(|problem| {
        let lines = pat_planner::plan(&problem.task, limits()).and_then(|outcome| match outcome {
            Outcome::Plan(plan) => Ok(plan.steps.iter().map(|step| problem.describe_step(step)).collect()),
            Outcome::NoPlan => {
                Ok(pat_planner::word_obstacles(&pat_planner::explain(&problem.task, limits())?, &problem))
            }
            _ => Ok(Vec::new()),
        });
        lines.map_err(|error| problem.locate(error))
    });
    planned.map(|lines| lines.join("\n")).unwrap_or_else(|error| {
        let text = if error.location.file == pat_pddl::File::Domain { &domain_text } else { &problem_text };
        assert!(text.get(error.location.span.clone()).is_some(), "{error} is placed outside its file");
        error.to_string()
    })
}

pub const SCHEMAS: Reader = Reader {
    name: "schemas",
    corpus: || {
        let schemas = [texts(&["examples", "benches/notation"], "zschema"), blocks("zschema")];
        each_as("main.zschema", schemas.concat())
    },
    read: |input| run_scripts(&["check", "schemas"], input),
    quick_rounds: 40,
};

pub const FEATURES: Reader = Reader {
    name: "features",
    corpus: || {
        let vending = [texts(&["examples/features"], "feature"), samples("features.txt")].concat();
        let pairs = vending.into_iter().map(|feature| (text("examples/vending.zschema"), feature));
        let tank =
            texts(&["examples/infer"], "feature").into_iter().map(|it| (text("examples/infer/tank.zschema"), it));
        let tags = || "not (@draft or @a\\ b) and (@quick or not @slow)".to_owned();
        let files = |(schema, feature)| input([("main.zschema", schema), ("main.feature", feature), ("tags", tags())]);
        pairs.chain(tank).map(files).collect()
    },
    read: |input| run_scripts(&["check", "features"], input),
    quick_rounds: 30,
};

pub const LOGS: Reader = Reader {
    name: "logs",
    corpus: || {
        let files = |log| input([("main.zschema", text("examples/vending.zschema")), ("log.jsonl", log)]);
        samples("logs.txt").into_iter().map(files).collect()
    },
    read: |input| run_scripts(&["check", "logs"], input),
    quick_rounds: 30,
};

fn specs() -> Vec<String> {
    texts(&["examples/specs", "tests/cli/specs"], "zsdl")
}

/// The same text as JSON, YAML and CSV.
pub const FORMATS: Reader = Reader {
    name: "formats",
    corpus: || {
        each_as("text", [specs(), samples("formats.txt"), samples("formats.txt"), samples("tables.txt")].concat())
    },
    read: |input| run_scripts(&["formats"], input),
    quick_rounds: 300,
};

pub const SPECS: Reader = Reader {
    name: "specs",
    corpus: || each_as("main.zspec.zsdl", [specs(), blocks("yaml")].concat()),
    read: |input| run_scripts(&["specs"], input),
    quick_rounds: 60,
};

pub const INDUCTION: Reader = Reader {
    name: "induction",
    corpus: || {
        let task = |folder| input(["bk.pl", "exs.pl", "bias.pl"].map(|name| (name, text(&format!("{folder}/{name}")))));
        ["examples/ancestor", "tests/fuzz/corpus/task"].map(task).into()
    },
    read: |input| run_scripts(&["induction"], input),
    quick_rounds: 40,
};

pub const SCENARIOS: Reader = Reader {
    name: "scenarios",
    corpus: || each_as("scenario", samples("scenarios.txt")),
    read: |input| run_scripts(&["scenarios"], input),
    quick_rounds: 60,
};
