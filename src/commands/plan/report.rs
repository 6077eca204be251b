//! The answer of `pat plan`: the competition's plan format, where all but the steps are `;` comments, or JSON.

use pat_pddl::Problem;
use pat_planner::{Limit, Plan};
use serde_json::json;

pub enum Report {
    Plan { steps: Vec<String>, cost: u64, has_metric: bool, is_optimal: bool },
    NoPlan { reasons: Vec<String> },
    Stopped { limit: Limit, lower_bound: u64 },
}

impl Report {
    pub fn plan(problem: &Problem, plan: &Plan, is_optimal: bool) -> Report {
        let steps = plan.steps.iter().map(|step| problem.describe_step(step)).collect();
        Report::Plan { steps, cost: plan.cost, has_metric: problem.has_metric, is_optimal }
    }

    pub fn exit_code(&self) -> i32 {
        match self {
            Report::Plan { .. } => 0,
            Report::NoPlan { .. } => 1,
            Report::Stopped { .. } => 3,
        }
    }

    pub fn text(&self) -> String {
        let mut lines = Vec::new();
        match self {
            Report::Plan { steps, cost, has_metric, is_optimal } => {
                lines.extend_from_slice(steps);
                lines.extend(steps.is_empty().then(|| "; the goal already holds".to_owned()));
                lines.extend((!is_optimal).then(|| "; found with --fast, so it may not be the cheapest".to_owned()));
                lines.push(format!("; cost = {cost} ({} cost)", if *has_metric { "general" } else { "unit" }));
            }
            Report::NoPlan { reasons } => {
                lines.push("; no plan exists".to_owned());
                lines.extend(reasons.iter().map(|reason| format!("; {reason}")));
            }
            Report::Stopped { limit, lower_bound } => {
                lines.push(format!("; no verdict: the search reached its limit on {}", resource(*limit)));
                lines.extend((*lower_bound > 0).then(|| format!("; no plan costs less than {lower_bound}")));
            }
        }
        lines.join("\n")
    }

    pub fn json(&self) -> String {
        let fields = match self {
            Report::Plan { steps, cost, is_optimal, .. } => {
                json!({"verdict": "plan", "cost": cost, "steps": steps, "optimal": is_optimal})
            }
            Report::NoPlan { reasons } => {
                let reasons = Vec::from_iter(reasons.iter().map(|reason| reason.trim_start()));
                json!({"verdict": "no_plan_found", "cost": null, "steps": [], "reasons": reasons})
            }
            Report::Stopped { limit, lower_bound } => json!({
                "verdict": "limit_reached", "cost": null, "steps": [],
                "limit": resource(*limit), "lower_bound": lower_bound,
            }),
        };
        fields.to_string()
    }
}

fn resource(limit: Limit) -> &'static str {
    match limit {
        Limit::States => "states",
        Limit::Memory => "memory",
        Limit::Interrupted => "time",
        Limit::Overflow => unreachable!("PDDL tasks have no fluents"),
    }
}
