//! `extract`.

use serde_json::json;

use super::assert_mentions;
use crate::common::Sandbox;

fn shop() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        "shop/a.html",
        "<title>Teas</title><h1>Tea <b>s</b>hop</h1><ul><li data-Sku=1><a href='g?a&amp;b'>Green</a><p class=price>4</p>\
         <li><a name=x>Black</a><script>track()</script></ul>",
    );
    sandbox.write("shop/b.html", "<h1>Zinc shop</h1><a href='mailto:me@h.test'>mail</a>");
    sandbox.write("shop/c.txt", "not a page");
    sandbox.script("load shop").ok();
    sandbox
}

#[test]
fn one_selector_gives_a_row_for_each_match() {
    let shop = shop();
    let expected = json!([{"id": "a.html", "value": "Green 4"}, {"id": "a.html", "value": "Black"}]);
    assert_eq!(shop.json("extract li"), expected);
    assert_eq!(shop.json("extract a@href | get value"), json!(["g?a&b", "mailto:me@h.test"]));
    assert_eq!(shop.json("extract 'a[href$=\"@h.test\"]' | get value"), json!(["mail"]));
    assert_eq!(shop.json("extract title | get value"), json!(["Teas"]));
}

#[test]
fn named_selectors_give_a_row_for_each_page_or_element() {
    let shop = shop();
    let pages = json!([{"id": "a.html", "name": "Tea shop", "price": "4"}, {"id": "b.html", "name": "Zinc shop", "price": null}]);
    assert_eq!(shop.json("extract name=\"h1\" price=\".price\""), pages);
    let items = json!([{"id": "a.html", "name": "Green", "sku": "1"}, {"id": "a.html", "name": "Black", "sku": null}]);
    assert_eq!(shop.json("extract each=\"ul > li\" name=\"ul a\" sku=\"@data-Sku\""), items);
}

#[test]
fn piped_pages_keep_their_order() {
    assert_eq!(shop().ids("find shop | sort id desc | extract h1"), ["b.html", "a.html"]);
}

#[test]
fn a_bad_selector_is_refused_before_anything_runs() {
    let outcome = shop().script("print \"ran\"; extract price=\"p..x\"");
    assert_eq!(outcome.stdout, "");
    assert_mentions(&outcome.error(), &["`p..x` is not a CSS selector"]);
}

#[test]
fn the_selector_of_each_means_the_rows_own_element() {
    let page = r#"[{id: 1, html: "<ul><li id=a>outer<ul><li id=b>inner</ul></ul>"}] | load"#;
    let names = Sandbox::new().json(&format!("{page}; extract each=li name='li@id' | get name"));
    assert_eq!(names, serde_json::json!(["a", "b"]));
}
