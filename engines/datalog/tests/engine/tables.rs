//! Loading tables.

use pat_datalog::*;

use crate::notation::{Notation, database};

fn load_into(mut database: Database, bytes: &[u8], format: Format) -> Result<String, Error> {
    let predicate = database.predicate("t");
    let loaded = database.load(predicate, bytes, format, FirstRow::Unknown { names: &["t", "HomeTown"] });
    assert_eq!(database.fact_count(predicate), loaded.clone().unwrap_or(0));
    let rows =
        database.facts(predicate).map(|row| row.map(|value| database.show([value])).collect::<Vec<_>>().join("|"));
    loaded.map(|_| rows.collect::<Vec<_>>().join("/"))
}

fn load(bytes: &[u8], format: Format) -> Result<String, Error> {
    let [alone, shared] = [1, 3].map(|threads| {
        let mut database = Database::new();
        database.parallelism = Parallelism { threads: Some(threads), share: 1 };
        load_into(database, bytes, format)
    });
    assert_eq!(alone, shared);
    alone
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let utf16: Vec<u8> = "\u{feff}é,1\r\nX,-2\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let saved = [
        "é,1\nX,-2",
        "\u{feff}é,1\r\nX,-2\r\n",
        "é,1\rX,-2\r",
        "\n,\né , 1\n\n  \nX,-2\né,1\n,\n",
        "é;1\nX;-2\n",
        "é\t1\nX\t-2\n",
        "sep=|\r\né|1\r\nX|-2\r\n",
        "\"é\",\"1\"\n\"X\",\"-2\"",
        "é,1,,\nX,-2,,\n",
        "é\u{a0},1\u{a0}\n\u{a0},\nX, \"-2\"\n",
        "Who,Age (years)\r\né,1\r\nX,-2\r\n",
        "Our staff\n\nwho;staff_id\né;1\nX;-2\n",
        "Staff,\n,\nwho,t\né,1\nX,-2\n",
    ];
    for bytes in saved.map(str::as_bytes).into_iter().chain([&utf16[..]]) {
        assert_eq!(load(bytes, Format::Csv).unwrap(), "é|1/X|-2", "{}", bytes.escape_ascii());
        assert_eq!(load_into(database("p(X) :- t(X, _)."), bytes, Format::Csv).unwrap(), "é|1/X|-2");
    }
}

#[test]
fn the_separator_is_the_one_that_fits_the_most_rows() {
    assert_eq!(load(b"a;b\nc;d, e\n", Format::Csv).unwrap(), "a|b/c|d, e");
    assert_eq!(load(b"c;d, e\na;b\n", Format::Csv).unwrap(), "c|d, e/a|b");
    assert_eq!(load(b"a;9,5\nb;10,25\n", Format::Csv).unwrap(), "a|9,5/b|10,25");
    assert_eq!(load(b"a,b,x;y\nc,d,y;z\n", Format::Csv).unwrap(), "a|b|x;y/c|d|y;z");
    assert_eq!(load(b"Lee, Ann;ops\nKay, Bo;dev\n", Format::Csv), Err(Error::Table { flaw: Flaw::Separator, line: 1 }));
}

#[test]
fn a_tsv_file_without_tabs_is_split_only_if_its_predicate_needs_that() {
    assert_eq!(load_into(database("p(X) :- t(X, _)."), b"a,1\nb,2\n", Format::Tsv).unwrap(), "a|1/b|2");
    assert_eq!(load_into(database("p(X) :- t(X)."), b"a,x\nb,y\n", Format::Tsv).unwrap(), "a,x/b,y");
}

#[test]
fn only_spreadsheet_formats_have_quotes() {
    assert_eq!(load(b"\"a,\nb\",5\" nail\n", Format::Csv).unwrap(), "a,\nb|5\" nail");
    assert_eq!(load(b"\"say \"\"hi\"\"\"\t_\n", Format::Tsv).unwrap(), "say \"hi\"|_");
    assert_eq!(load(b"\"a\t\"b\"\n", Format::Facts).unwrap(), "\"a|\"b\"");
}

#[test]
fn a_field_is_an_integer_only_if_it_prints_back_the_same() {
    let mut database = Database::new();
    let predicate = database.predicate("t");
    let fields = "0 -9223372036854775808 9223372036854775807 9223372036854775808 007 -0 +1 1.5 -";
    database.load(predicate, fields.replace(' ', "\n").as_bytes(), Format::Facts, FirstRow::Fact).unwrap();
    let integers =
        database.facts(predicate).flatten().filter(|&value| matches!(database.constant(value), Constant::Integer(_)));
    assert_eq!(integers.count(), 3);
    assert_eq!(database.show(database.facts(predicate).flatten()), fields);
}

#[test]
fn a_flaw_is_located_and_loads_nothing() {
    let flaw = |flaw, line| Err(Error::Table { flaw, line });
    let ragged = |expected, found| Flaw::Ragged { expected, found };
    assert_eq!(load(b"a,b\r\n\r\nc\r\n", Format::Csv), flaw(ragged(2, 1), 3));
    assert_eq!(load(b"Title\ra,b\r", Format::Csv), flaw(ragged(2, 1), 1));
    assert_eq!(load(b"a,b\nc,\"d\ne,f\n", Format::Csv), flaw(Flaw::UnclosedQuote, 2));
    assert_eq!(load(b"a\n\xe9\n", Format::Facts), flaw(Flaw::Encoding, 2));
    assert_eq!(load_into(database("p(X) :- t(X)."), b"a,b\n", Format::Csv), flaw(ragged(1, 2), 1));
}

#[test]
fn a_row_that_may_not_be_a_fact_is_refused() {
    let doubtful = [
        ("\nwho,shoe\nann,5\n", Flaw::Header, 2),
        ("From,To\na,b\n", Flaw::Header, 1),
        ("Person,Details\nname,age\nann,5\n", Flaw::Title, 1),
        ("Exported,2027-01-04\nname,age\nann,5\n", Flaw::Title, 1),
        ("Staff list,2027\nName,Dept\nAnn,Ops\n", Flaw::Title, 1),
        ("Name,\nAnn,Ops\n", Flaw::Title, 1),
        ("Name,Reason\nAnn,Late\n", Flaw::Header, 1),
        ("Name,2026,2027\nAnn,3,4\n", Flaw::Header, 1),
        ("Kansas City,Mexico City\nOslo,Rome\nLima,Bern\nRiga,Baku\n", Flaw::Header, 1),
        ("owner,manager\neditor,writer\nviewer,reader\nguest,nobody\n", Flaw::Header, 1),
        ("ann,no score\nbo,3\ncy,4\n", Flaw::Header, 1),
        ("name\nann\n", Flaw::Header, 1),
        ("Wer,Wo\nann,oslo\nbo,rome\ncy,lima\n", Flaw::Header, 1),
        ("wer,konto\nann,k1\nbo,k2\ncy,k3\n", Flaw::Header, 1),
        ("Wer,Wo\nAl,Oslo\nBo,Oslo\nCy,Rome\nDi,Rome\nEd,Oslo\nFay,Rome\n", Flaw::Header, 1),
        ("Person,Home town\nAnn,Oslo\n", Flaw::Header, 1),
        ("Our roads\na;b\n", Flaw::Title, 1),
        ("Roads,\n,\na,b\n", Flaw::Title, 1),
        ("Roads,\nfrom,to\na,b\n", Flaw::Title, 1),
        ("Banned users\n\nann\n", Flaw::Title, 1),
        ("a,1\r\nb,2\r\n\"Total\",\"3\"\r\n,\r\n", Flaw::Total, 3),
        ("a,x,1\nb,y,2\n,Total,4\n", Flaw::Total, 3),
        ("a,1\nb,2\n,3\n", Flaw::Total, 3),
        ("a,1.5\nb,2.25\nTotal sales,3.75\nChecked,\n", Flaw::Total, 3),
    ];
    for (table, flaw, line) in doubtful {
        assert_eq!(load(table.as_bytes(), Format::Csv), Err(Error::Table { flaw, line }), "{table}");
    }
    for data in ["ann,\nbo,x", "x,007\ny,7", "X,Y\na,b", "user,person\nadmin,user", "total,3", "a,b\ntotal,c"] {
        assert_eq!(load(data.as_bytes(), Format::Csv).unwrap(), data.replace(',', "|").replace('\n', "/"));
    }
    for data in ["a,1\nb,2\nc,3", "a,1\nb,2\n,4", "Alien,1979\nHeat,1995\nTotal Recall,1990"] {
        assert_eq!(load(data.as_bytes(), Format::Csv).unwrap(), data.replace(',', "|").replace('\n', "/"));
    }
    assert_eq!(load(b"ann\tnone\ntotal\t3", Format::Facts).unwrap(), "ann|none/total|3");
}

#[test]
fn a_header_over_text_is_skipped_if_it_has_usual_names_and_stands_out() {
    for header in ["Name,Home town", "employee_id,manager"] {
        assert_eq!(load(format!("{header}\na,x\nb,y\nc,z\n").as_bytes(), Format::Csv).unwrap(), "a|x/b|y/c|z");
    }
    let kinds = load(b"manager,employee\ncustomer,person\ncat,pet\ndog,pet\n", Format::Csv);
    assert_eq!(kinds, Err(Error::Table { flaw: Flaw::Header, line: 1 }));
}

#[test]
fn the_caller_settles_what_the_first_row_is() {
    for (first, facts) in [(FirstRow::Header, 1), (FirstRow::Fact, 2)] {
        for table in ["Wer,Wo\nAnn,Oslo", "name,age\nann,5"] {
            let mut database = Database::new();
            let predicate = database.predicate("t");
            assert_eq!(database.load(predicate, table.as_bytes(), Format::Csv, first), Ok(facts));
        }
    }
}

#[test]
fn a_header_that_is_promised_is_still_told_from_a_title() {
    let load = |table: &str| {
        let mut database = Database::new();
        let predicate = database.predicate("t");
        database.load(predicate, table.as_bytes(), Format::Csv, FirstRow::Header)
    };
    let doubtful = [
        ("Staff list,2027,\n\nWer,Wo,Was\nAnn,Oslo,Ops", Flaw::Title),
        ("Staff list,2027\nName,Age\nAnn,5", Flaw::Title),
        ("Staff list\n\nWer\nAnn", Flaw::Title),
        ("Name,\nAnn,Oslo\nBo,Rome", Flaw::Blanks),
    ];
    for (table, flaw) in doubtful {
        assert_eq!(load(table), Err(Error::Table { flaw, line: 1 }), "{table}");
    }
    for table in
        ["Our staff,\nWer,Wo\nAnn,Oslo", "Staff,\n\nWer,Wo\nAnn,Oslo", "Wer,Wo\n\nAnn,Oslo", "Staff,\nWer,Alter\nAnn,5"]
    {
        assert_eq!(load(table), Ok(1), "{table}");
    }
}

#[test]
fn an_integer_in_another_notation_is_refused() {
    for cell in ["(3)", "1,200", "1.200.000", "1\u{a0}200", "12.0", "1,200.00", "$5", "+5", "−3", "3-", "1.2E+11"] {
        let table = format!("a\t1\n\nb\t{cell}\n");
        let outcome = load(table.as_bytes(), Format::Tsv);
        assert!(matches!(outcome, Err(Error::Table { flaw: Flaw::Numeral(_), line: 3 })), "{cell}: {outcome:?}");
        assert_eq!(load(table.as_bytes(), Format::Facts).unwrap(), format!("a|1/b|{cell}"));
    }
    for table in ["a;1\nb;1.200", "a,\nb,31.0\nc,4.0"] {
        let outcome = load(table.as_bytes(), Format::Csv);
        assert!(matches!(outcome, Err(Error::Table { flaw: Flaw::Numeral(_), line: 2 })), "{table}: {outcome:?}");
    }
    assert_eq!(load(b"+471,2.0\n+472,2.5", Format::Csv).unwrap(), "+471|2.0/+472|2.5");
    for cell in ["", "-", "007", "2.5", "1.234", "n/a", "2027-01-04", "555 1234", "99999999999999999999"] {
        assert_eq!(load(format!("a\t1\nb\t{cell}\n").as_bytes(), Format::Tsv).unwrap(), format!("a|1/b|{cell}"));
    }
}

#[test]
fn threads_read_a_long_table_alike() {
    let text: String = (0..500i64).map(|n| format!("k{}\t{}\r\n", n % 37, n << 28)).collect();
    assert_eq!(load(text.as_bytes(), Format::Tsv).unwrap(), text.trim_end().replace("\r\n", "/").replace('\t', "|"));
    let ragged = Error::Table { flaw: Flaw::Ragged { expected: 2, found: 1 }, line: 501 };
    assert_eq!(load(format!("{text}x\n{text}").as_bytes(), Format::Tsv), Err(ragged));
}
