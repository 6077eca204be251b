//! What `pat query` prints. Answers are written as they are read, since there may be many millions.

use std::io::{self, Write};

use pat_compiler::rules::Term;
use pat_runtime::world::logic::{Attempt, Constant, Obstacle, Premise, Proof, Step, Table};
use serde_json::{Value, json};

pub enum Report<'a> {
    Count(usize),
    Answers { columns: Vec<String>, table: Table<'a> },
    Why { columns: Vec<String>, proofs: Vec<Proof>, obstacle: Option<Obstacle> },
}

impl Report<'_> {
    pub fn write_text(&self, out: &mut impl Write, is_terminal: bool) -> io::Result<()> {
        match self {
            Report::Count(count) => writeln!(out, "{count}"),
            // One empty line or none tells a program the answer, but not a person.
            Report::Answers { columns, table } if columns.is_empty() && is_terminal => {
                writeln!(out, "{}", if table.rows().len() > 0 { "yes" } else { "no" })
            }
            Report::Answers { table, .. } => table.rows().try_for_each(|row| {
                write_separated(out, row, b"\t", write_field)?;
                out.write_all(b"\n")
            }),
            Report::Why { obstacle: Some(obstacle), .. } => write!(out, "{obstacle}"),
            Report::Why { proofs, .. } => write_separated(out, proofs, b"\n", |out, proof| write!(out, "{proof}")),
        }
    }

    pub fn write_json(&self, out: &mut impl Write) -> io::Result<()> {
        match self {
            Report::Count(count) => writeln!(out, "{}", json!({"count": count})),
            Report::Answers { columns, table } => {
                write!(out, r#"{{"columns":{},"count":{},"rows":["#, json!(columns), table.rows().len())?;
                write_separated(out, table.rows(), b",", |out, row| {
                    out.write_all(b"[")?;
                    write_separated(out, row, b",", write_json_field)?;
                    out.write_all(b"]")
                })?;
                writeln!(out, "]}}")
            }
            Report::Why { columns, proofs, obstacle } => {
                let (proofs, obstacle) = (Vec::from_iter(proofs.iter().map(proof)), obstacle.as_ref().map(why_not));
                writeln!(out, "{}", json!({"columns": columns, "proofs": proofs, "why_not": obstacle}))
            }
        }
    }
}

fn write_separated<W: Write, T>(
    out: &mut W,
    items: impl IntoIterator<Item = T>,
    separator: &[u8],
    mut write: impl FnMut(&mut W, T) -> io::Result<()>,
) -> io::Result<()> {
    items.into_iter().enumerate().try_for_each(|(index, item)| {
        if index > 0 {
            out.write_all(separator)?;
        }
        write(out, item)
    })
}

/// Escapes only what would pass for the end of the field or the row.
fn write_field(out: &mut impl Write, field: Constant) -> io::Result<()> {
    match field {
        Constant::Text(text) if text.bytes().any(|byte| matches!(byte, b'\t' | b'\n' | b'\r')) => {
            out.write_all(text.replace('\t', r"\t").replace('\n', r"\n").replace('\r', r"\r").as_bytes())
        }
        Constant::Text(text) => out.write_all(text.as_bytes()),
        Constant::Integer(_) => write_json_field(out, field),
    }
}

fn write_json_field(out: &mut impl Write, field: Constant) -> io::Result<()> {
    Ok(match field {
        Constant::Integer(integer) => serde_json::to_writer(out, &integer),
        Constant::Text(text) => serde_json::to_writer(out, text),
    }?)
}

/// Steps refer to one another by position, so the JSON is no deeper and no larger for a long proof than it must be.
fn proof(Proof { steps }: &Proof) -> Value {
    let premises = |step: &Step| {
        Vec::from_iter(step.premises.iter().map(|premise| match premise {
            Premise::Step(index) => json!(index - 1),
            Premise::Check(check) => json!(check.to_string()),
        }))
    };
    let values = |step: &Step| {
        Vec::from_iter(step.fact.terms.iter().map(|term| match term {
            Term::Integer(integer) => json!(integer),
            Term::Text(text) | Term::Variable { name: text, .. } => json!(text),
        }))
    };
    let step = |step: &Step| json!({"fact": [step.fact.predicate, values(step)], "rule": step.rule.as_deref(), "premises": premises(step)});
    let (goal, others) = (&steps[0], Vec::from_iter(steps[1..].iter().map(step)));
    json!({"answer": values(goal), "premises": premises(goal), "steps": others})
}

fn why_not(Obstacle { condition, attempts }: &Obstacle) -> Value {
    let attempt = |Attempt { rule, fails }: &Attempt| json!({"rule": rule.to_string(), "fails": fails.as_ref().map(ToString::to_string)});
    json!({"fails": condition.to_string(), "rules": Vec::from_iter(attempts.iter().map(attempt))})
}
