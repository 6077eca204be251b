//! `pat fmt`: which files it takes, and how it writes them.

use std::fs;

use tempfile::TempDir;

use crate::common::{Outcome, outcome, pat};
use crate::{assert_prints, assert_refused, run};

struct Project(TempDir);

impl Project {
    fn with(files: &[(&str, &[u8])]) -> Project {
        let folder = TempDir::new().unwrap();
        for (name, bytes) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, bytes).unwrap();
        }
        Project(folder)
    }

    fn fmt(&self, arguments: &[&str]) -> Outcome {
        outcome(pat(self.0.path()).arg("fmt").args(arguments))
    }

    fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.0.path().join(name)).unwrap()).into()
    }
}

#[test]
fn it_lists_the_files_that_change() {
    let project = Project::with(&[
        ("a.patlang", b"f( 1 )"),
        ("b/tidy.patlang", b"f(1)\n"),
        ("b/c.ZSCHEMA", b"  schema  C\nconst x=1"),
        ("b/notes.txt", b"f( 1 )"),
        (".hidden/d.patlang", b"f( 1 )"),
    ]);
    let checked = project.fmt(&["--check"]);
    assert_eq!((&*checked.stdout, &*checked.stderr, checked.code), ("a.patlang\nb/c.ZSCHEMA\n", "", Some(1)));
    assert_eq!(project.read("a.patlang"), "f( 1 )");

    assert_prints(project.fmt(&[]), &checked.stdout);
    let texts = ["a.patlang", "b/c.ZSCHEMA", "b/notes.txt", ".hidden/d.patlang"].map(|name| project.read(name));
    assert_eq!(texts, ["f(1)\n", "schema C\nconst x = 1\n", "f( 1 )", "f( 1 )"]);
    assert_prints(project.fmt(&["--check"]), "");
    assert_prints(project.fmt(&[".hidden"]), ".hidden/d.patlang\n");
}

#[test]
fn line_ends_and_a_byte_order_mark_are_kept() {
    let project = Project::with(&[
        ("a.patlang", b"\xef\xbb\xbff( \"a\r\nb\" )\r\n# c"),
        ("b.zschema", b"\xef\xbb\xbfschema  B\r\n\r\n\r\n# c"),
    ]);
    assert_prints(project.fmt(&[]), "a.patlang\nb.zschema\n");
    assert_eq!(project.read("a.patlang"), "\u{feff}f(\"a\r\nb\")\r\n# c\r\n");
    assert_eq!(project.read("b.zschema"), "\u{feff}schema B\r\n\r\n# c\r\n");
}

#[test]
fn a_faulty_file_is_left_alone_and_stops_no_other() {
    let faulty: [(&str, &[u8]); 3] =
        [("a.patlang", b"f( 1 2 )"), ("b.patlang", b"f( \"caf\xe9\" )"), ("c.zschema", b"schema  C\nconst x = \"a")];
    let project = Project::with(&[&faulty[..], &[("d.patlang", b"f( 1 )")]].concat());
    let Outcome { stdout, stderr, code } = project.fmt(&[]);
    assert_eq!((&*stdout, code), ("d.patlang\n", Some(2)));
    assert!(["a.patlang:1:6", "b.patlang:1:8", "c.zschema:2"].iter().all(|place| stderr.contains(place)), "{stderr}");
    assert!(faulty.iter().all(|(name, bytes)| project.read(name) == String::from_utf8_lossy(bytes)));
}

#[test]
fn having_nothing_to_check_is_no_success() {
    let project = Project::with(&[("notes.txt", b"")]);
    assert_refused(project.fmt(&["--check"]), &["there are no .patlang or .zschema files"]);
    assert_refused(project.fmt(&["notes.txt"]), &["`notes.txt` is neither"]);
    assert_refused(run("", &["fmt", "--check", "main.patlang", "nowhere"]), &["cannot read `nowhere`"]);
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_a_file_keeps_its_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let project = Project::with(&[("real/a.patlang", b"f( 1 )")]);
    let path = |name| project.0.path().join(name);
    fs::set_permissions(path("real/a.patlang"), PermissionsExt::from_mode(0o750)).unwrap();
    symlink("real/a.patlang", path("link.patlang")).unwrap();
    symlink("..", path("real/loop")).unwrap();
    assert_eq!(project.fmt(&["--check"]).stdout, "real/a.patlang\n");
    assert_prints(project.fmt(&["link.patlang"]), "link.patlang\n");
    assert!(path("link.patlang").is_symlink() && project.read("real/a.patlang") == "f(1)\n");
    assert_eq!(fs::metadata(path("real/a.patlang")).unwrap().permissions().mode() & 0o777, 0o750);
}
