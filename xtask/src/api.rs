//! Lists the public API from rustdoc's pages, which show what macros and derives have made too.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::ensure;

use crate::shell::{cargo, root, run as step, target};
use crate::workspace;

/// The other automatic traits are no promise.
const AUTOMATIC: [&str; 2] = [" Send for ", " Sync for "];

/// The command line is promised by its own tests, and the other two are internal.
const UNPROMISED: [&str; 3] = ["carom_cli", "carom_simd", "carom_tests"];

pub(crate) fn run(bless: bool) -> anyhow::Result<()> {
    // Rustdoc leaves the pages of items that have gone.
    let _ = fs::remove_dir_all(target().join("doc"));
    step(cargo(&["doc", "--locked", "--workspace", "--no-deps", "--all-features"]).env("RUSTDOCFLAGS", "-D warnings"))?;
    let mut differences = Vec::new();
    for package in workspace::packages()? {
        let (name, mut lines) = (package.name.replace('-', "_"), BTreeSet::new());
        if !name.starts_with("carom") || UNPROMISED.contains(&&*name) {
            continue;
        }
        list(&target().join("doc").join(&name), "", name == "carom", &mut lines)?;
        let file = root().join(format!("tests/api/{}.txt", package.name));
        if bless {
            fs::write(&file, String::from_iter(lines.iter().map(|line| format!("{line}\n"))))?;
        }
        let promised: BTreeSet<_> = fs::read_to_string(file).unwrap_or_default().lines().map(String::from).collect();
        differences.extend(promised.difference(&lines).map(|line| format!("gone from {name}: {line}")));
        differences.extend(lines.difference(&promised).map(|line| format!("new in {name}: {line}")));
    }
    ensure!(
        differences.is_empty(),
        "{}\nWhat has gone would break users' programs. To list what is new, run `cargo xtask api --bless`.",
        differences.join("\n")
    );
    Ok(())
}

/// The facade only re-exports, so its paths are enough.
fn list(folder: &Path, module: &str, paths_only: bool, lines: &mut BTreeSet<String>) -> anyhow::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if path.is_dir() {
            list(&path, &format!("{module}{name}::"), paths_only, lines)?;
        } else if name.ends_with(".html") {
            let page = fs::read_to_string(&path)?;
            let reexports = page.split(r#"<dt id="reexport."#).skip(1);
            lines.extend(reexports.map(|part| format!("{module}: {}", text_until(part, "</code>"))));
            if let [kind, item, "html"] = name.split('.').collect::<Vec<_>>()[..]
                && page.contains("item-decl")
            {
                let members = if paths_only { Vec::from([kind.into()]) } else { members(&page) };
                lines.extend(members.iter().map(|member| format!("{module}{item}: {member}")));
            }
        }
    }
    Ok(())
}

fn members(page: &str) -> Vec<String> {
    let before = |text, id: &str| str::split(text, &format!(r#"<h2 id="{id}""#)).next().unwrap_or_default();
    let own = before(before(page, "blanket-implementations"), "implementors");
    let (explicit, headers) = (before(own, "synthetic-implementations"), |text, tag: &str| {
        Vec::from_iter(
            str::split(text, &format!(r#"<{tag} class="code-header""#))
                .skip(1)
                .map(|part| text_until(part, &format!("</{tag}>"))),
        )
    });
    let inherent = before(explicit, "trait-implementations");
    let declaration = text_until(page.split("item-decl").nth(1).unwrap_or_default(), "</pre>");
    // An open enum or struct may gain members, and a trait may gain provided methods, so those are listed one by one.
    let is_open = declaration.contains("non_exhaustive") || declaration.contains("pub trait");
    let mut all = vec![if is_open { declaration.split(" {").next().unwrap_or_default().into() } else { declaration }];
    all.extend([headers(inherent, "h4"), headers(explicit, "h3")].concat());
    all.extend(
        inherent.split(r#"<span id="structfield."#).skip(1).map(|part| text_until(part, "</code>").replace('§', "")),
    );
    let required = inherent.split(r#"<section id="tymethod."#).skip(1);
    all.extend(required.map(|part| format!("requires {}", part.split('"').next().unwrap_or_default())));
    let automatic = headers(&own[explicit.len()..], "h3");
    all.extend(automatic.into_iter().filter(|header| AUTOMATIC.iter().any(|name| header.contains(name))));
    all.retain(|member| !member.contains("StructuralPartialEq"));
    // A limit or a format's number may rise.
    for constant in
        all.iter_mut().filter(|member| member.starts_with("pub const ") && !member.starts_with("pub const fn"))
    {
        constant.truncate(constant.find(" = ").unwrap_or(constant.len()));
    }
    all
}

/// The text from the end of the open tag up to `end`, on one line.
fn text_until(html: &str, end: &str) -> String {
    let html = html.split(end).next().unwrap_or_default();
    let text: String = html.split('<').map(|part| part.split_once('>').map_or("", |(_, text)| text)).collect();
    let text =
        text.replace("&lt;", "<").replace("&gt;", ">").replace("&#39;", "'").replace("&amp;", "&").replace('ⓘ', "");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
