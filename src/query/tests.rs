use super::*;

fn reading(text: &str) -> String {
    parse(text).unwrap().query.to_string()
}

fn words(text: &str) -> Query {
    Query::Words(text.to_owned())
}

#[test]
fn operators_bind_in_the_documented_order() {
    for (text, expected) in [
        ("cat dog", "cat AND dog"),
        ("cow or ant and bee", "cow OR (ant AND bee)"),
        ("cat NOT fish", "cat AND NOT fish"),
        ("cat -fish -\"a b\" -(c OR d)", "cat AND NOT fish AND NOT \"a b\" AND NOT (c OR d)"),
        ("NOT a b", "NOT a AND b"),
        ("NOT NOT ant", "NOT NOT ant"),
        ("NOT a near/3 b", "NOT (a /3 b)"),
        ("TITLE:(a OR b) c", "title:(a OR b) AND c"),
        ("“to be” \"and\"", "\"to be\" AND \"and\""),
        ("f(x)-like", "f AND x AND like"),
    ] {
        assert_eq!(reading(text), expected, "{text}");
    }
}

#[test]
fn ordinary_punctuation_is_text() {
    for text in [
        "e-mail", "v1.2", "std::fs", "url::Url", "won't", "C++", "C#", "main()", "--flag", "-5", "a/3",
        "/3x", "what?", "a~b", "~1", "$5", "$name", "a;b", "a|b", "#", "x[0]", "foo:bar", "android",
    ] {
        assert_eq!(parse(text).unwrap().query, words(text));
    }
    assert_eq!(parse("colour~1").unwrap().query, Query::Fuzzy { word: "colour".into(), distance: 1 });
    assert_eq!(parse("cluster:-1").unwrap().query, Query::Field(Field::Cluster, Box::new(words("-1"))));
}

#[test]
fn faults_are_pointed_at() {
    for (text, span) in [
        ("(ant AND bee", 0..1),
        ("ant AND bee)", 11..12),
        ("ant OR", 4..6),
        ("\"ant bee", 0..1),
        ("AND ant", 0..3),
        ("ant AND OR bee", 8..10),
        ("(ant NOT) bee", 5..8),
        ("ant ( ) bee", 4..5),
        ("title:", 0..6),
        ("a /2 b /2 c", 7..9),
        ("a /0 b", 2..4),
        ("\"a b\"~2", 5..7),
        ("", 0..0),
    ] {
        assert_eq!(parse(text).unwrap_err().span, span, "{text}");
    }
}

#[test]
fn only_an_unbracketed_mix_of_or_and_binary_not_warns() {
    assert!(parse("a OR b NOT c").unwrap().warnings[0].ends_with("a OR (b AND NOT c)"));
    for text in ["(a OR b) NOT c", "a OR (b NOT c)", "cow OR NOT bee", "a OR b AND c"] {
        assert!(parse(text).unwrap().warnings.is_empty(), "{text}");
    }
}

#[test]
fn a_query_in_a_script_ends_where_the_script_goes_on() {
    for (script, query) in [
        ("a b | count", "a b"),
        ("a;b", "a"),
        ("a\nb", "a"),
        ("(a # why\n#more\n OR b) c) d", "(a # why\n#more\n OR b) c"),
        ("C# #main # comment", "C# #main"),
        ("x[0]} else", "x[0]"),
        ("\"a | b\" ]", "\"a | b\""),
    ] {
        assert_eq!(&script[..parse_in_script(script).unwrap().length], query);
    }
    for (script, unfinished) in [("(a OR\n", true), ("\"a", true), ("(a; b", false), ("a OR", false)] {
        assert_eq!(parse_in_script(script).unwrap_err().unfinished, unfinished, "{script}");
    }
}

#[test]
fn a_bound_string_is_never_syntax() {
    let query = parse_in_script("$topic.text OR \"${word}*\"").unwrap().query;
    let bound = query.bind(&mut |variable| {
        Ok(Binding::Text(if variable.fields == ["text"] { "a OR b*" } else { "c?t" }.to_owned()))
    });
    assert_eq!(bound.unwrap(), Query::Or(vec![words("a OR b "), words("c t*")]));
}

#[test]
fn limits_are_refused() {
    for text in ["(".repeat(100_000), "NOT ".repeat(100_000), "title:".repeat(100_000)] {
        assert!(parse(&text).unwrap_err().message.contains("nested more than 100"));
    }
    assert!(parse(&"cat ".repeat(300_000)).unwrap_err().message.contains("longer than"));
    assert!(parse(&format!("{}a{}", "(".repeat(100), ")".repeat(100))).is_ok());

    for script in ["NOT $q", "$q OR $q"] {
        let step = parse_in_script(script).unwrap().query;
        let grown =
            (0..1000).try_fold(words("antelope"), |q, _| step.bind(&mut |_| Ok(Binding::Query(q.clone()))));
        assert!(grown.is_err(), "{script}");
    }
}

#[test]
fn any_text_that_parses_prints_as_the_same_tree() {
    let parts = [
        "a", "bee", " ", " ", " ", "(", ")", " AND ", " OR ", " or ", " NOT ", "not", "-", "\"", "“", "\\",
        "*", "?", "~1", " /3 ", "NEAR/2", "title:", "url:", ":", "$", "${", "}", "]", "#", ";", "|", "é",
        "館", "()", "\n",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let mut parsed = 0;
    for _ in 0..60_000 {
        let text: String = (0..random.usize(1..9)).map(|_| parts[random.usize(..parts.len())]).collect();
        if let Err(error) = parse_in_script(&text) {
            assert!(text.get(error.span).is_some(), "{text:?}");
        }
        if let Ok(Parsed { query, .. }) = parse(&text) {
            assert_eq!(parse(&query.to_string()).map(|again| again.query), Ok(query), "{text:?}");
            parsed += 1;
        }
    }
    assert!(parsed > 10_000);
}
