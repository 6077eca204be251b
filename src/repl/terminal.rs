//! Line editing, and the history that is kept between runs.

use std::fs;
use std::path::PathBuf;

use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Editor};

use super::vocabulary::Vocabulary;
use crate::failure::write_to_stderr;

const HISTORY_LENGTH: usize = 5_000;

pub struct Terminal {
    editor: Editor<Vocabulary, FileHistory>,
    /// `None` if there is nowhere to keep it.
    history: Option<PathBuf>,
}

impl Terminal {
    pub fn open() -> rustyline::Result<Terminal> {
        let config = Config::builder().max_history_size(HISTORY_LENGTH)?.completion_type(CompletionType::List).build();
        let history = dirs::state_dir().or_else(dirs::data_local_dir).map(|folder| folder.join("pat/history"));
        let mut terminal = Terminal { editor: Editor::with_config(config)?, history };
        terminal.with_history_file(|editor, path| match path.exists() {
            true => editor.load_history(path),
            false => Ok(path.parent().map_or(Ok(()), fs::create_dir_all)?),
        });
        Ok(terminal)
    }

    pub fn offer(&mut self, vocabulary: Vocabulary) {
        self.editor.set_helper(Some(vocabulary));
    }

    pub fn read(&mut self, prompt: &str) -> rustyline::Result<String> {
        self.editor.readline(prompt)
    }

    /// Saves it at once, so that it outlasts a session that is killed.
    pub fn remember(&mut self, entry: &str) {
        if self.editor.add_history_entry(entry).is_ok() {
            self.with_history_file(|editor, path| editor.append_history(path));
        }
    }

    /// After one failure the file is left alone, and the session goes on without it.
    fn with_history_file(
        &mut self,
        work: impl FnOnce(&mut Editor<Vocabulary, FileHistory>, &PathBuf) -> rustyline::Result<()>,
    ) {
        if let Some(path) = &self.history
            && let Err(error) = work(&mut self.editor, path)
        {
            write_to_stderr(&format!("note: the history will not be kept in `{}`: {error}\n", path.display()));
            self.history = None;
        }
    }
}
