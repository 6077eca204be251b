//! Logic variables. One is stored as a handle, but is a plain value: equal to any other of the same name.

use super::{Handle, Value};

#[derive(Clone, Debug)]
pub struct LogicVariable {
    pub name: Box<str>,
    /// Whether it was written `"X"`, and so may have been meant as a constant.
    pub quoted: bool,
}

impl From<LogicVariable> for Value {
    fn from(variable: LogicVariable) -> Value {
        Handle::new("logic_var", 0, variable).into()
    }
}

impl Value {
    pub fn as_logic_variable(&self) -> Option<&LogicVariable> {
        self.view::<Handle>()?.state()
    }
}
