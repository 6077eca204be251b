//! Puts the reasons for there being no plan into words. Each front end supplies its own notation.

use crate::explain::{Blocker, Obstacle};
use crate::outcome::Place;
use crate::task::Condition;

/// How many goals are explained, and how many blockers of each.
const SHOWN: usize = 10;

/// How a front end writes the parts of its task.
pub trait Notation {
    /// The name of an action, or of the predicate that a rule derives.
    fn name(&self, place: Place) -> &str;

    /// A condition whose variables are those of `place`.
    fn describe(&self, condition: &Condition, place: Place) -> String;
}

/// A line for each obstacle, and an indented one for each of its blockers. There is always at least one.
pub fn word_obstacles(obstacles: &[Obstacle], notation: &impl Notation) -> Vec<String> {
    if obstacles.is_empty() {
        return vec!["the whole goal never holds, though no one part of it was shown to be out of reach".to_owned()];
    }
    let mut lines = Vec::new();
    for obstacle in obstacles.iter().take(SHOWN) {
        let cause = match &obstacle.goal {
            Condition::Atom(_) if !obstacle.has_source => ": no action adds it",
            Condition::Not(inner) if !obstacle.has_source && matches!(**inner, Condition::Atom(_)) => {
                ": no action deletes it"
            }
            _ => "",
        };
        lines.push(format!("{} cannot be reached{cause}", notation.describe(&obstacle.goal, Place::Goal)));
        lines.extend(obstacle.blockers.iter().take(SHOWN).map(|blocker| word_blocker(blocker, notation)));
        lines.extend(hidden(&obstacle.blockers).map(|count| format!("  and {count} more")));
    }
    lines.extend(hidden(obstacles).map(|count| format!("and {count} more")));
    lines
}

fn hidden<T>(items: &[T]) -> Option<usize> {
    items.len().checked_sub(SHOWN).filter(|&count| count > 0)
}

fn word_blocker(Blocker { place, precondition, alone }: &Blocker, notation: &impl Notation) -> String {
    let kind = if matches!(place, Place::Rule(_)) { "a rule for " } else { "" };
    let company = if *alone { "" } else { " together with its other preconditions" };
    let precondition = notation.describe(precondition, *place);
    format!("  {kind}{} needs {precondition}, which never holds{company}", notation.name(*place))
}
