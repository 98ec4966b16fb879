//! Tests of the repository's Markdown files.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::shell::root;

/// What the tests need to know of one file.
#[derive(Default)]
struct Page {
    links: Vec<String>,
    anchors: BTreeSet<String>,
    has_rust: bool,
}

impl Page {
    fn parse(text: &str) -> Self {
        let (mut page, mut heading) = (Self::default(), String::new());
        for event in Parser::new_ext(text, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(language))) => page.has_rust |= &*language == "rust",
                Event::Start(Tag::Heading { .. }) => heading.clear(),
                Event::Text(text) | Event::Code(text) => heading.push_str(&text),
                Event::End(TagEnd::Heading(_)) => _ = page.anchors.insert(anchor(&heading)),
                _ => {}
            }
        }
        page
    }
}

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    heading.to_lowercase().replace(' ', "-").replace(|c: char| !c.is_alphanumeric() && c != '-' && c != '_', "")
}

/// Every Markdown file in a folder and below it, by its canonical path.
fn pages(folder: &Path) -> BTreeMap<PathBuf, Page> {
    let mut found = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        if path.is_dir() && !name.starts_with('.') && !["target", "node_modules"].contains(&&*name) {
            found.extend(pages(&path));
        } else if name.ends_with(".md") {
            found.insert(path.canonicalize().unwrap(), Page::parse(&fs::read_to_string(path).unwrap()));
        }
    }
    found
}

/// Whether a relative link in the file at `from` leads to something, and to one of its headings if it names one.
fn resolves(link: &str, from: &Path, pages: &BTreeMap<PathBuf, Page>) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { from.to_owned() } else { from.with_file_name(file) };
    let has_anchor = |target| pages.get(&target).is_some_and(|page: &Page| page.anchors.contains(anchor));
    target.canonicalize().is_ok_and(|target| anchor.is_empty() || has_anchor(target))
}

#[test]
fn relative_links_and_anchors_resolve() {
    let pages = pages(root());
    let links = pages.iter().flat_map(|(path, page)| page.links.iter().map(move |link| (path, link)));
    let broken = links.filter(|(path, link)| !link.contains("://") && !resolves(link, path, &pages));
    let broken = Vec::from_iter(broken.map(|(path, link)| format!("{}: {link}", path.display())));
    assert!(broken.is_empty(), "these links lead nowhere:\n{}", broken.join("\n"));
}

#[test]
fn a_missing_file_or_heading_does_not_resolve() {
    let (pages, readme) = (pages(root()), root().join("README.md"));
    for (link, expected) in [("#manual", true), ("docs", true), ("#no-such-heading", false), ("no-such.md", false)] {
        assert_eq!(resolves(link, &readme, &pages), expected, "{link}");
    }
}

#[test]
fn the_rust_examples_of_every_user_page_are_run() {
    let listed = ["tests/manual.rs", "crates/bevy_carom/src/lib.rs"]
        .map(|path| fs::read_to_string(root().join(path)).unwrap())
        .concat();
    for folder in ["docs/guide", "docs/reference"] {
        for (path, _) in pages(&root().join(folder)).iter().filter(|(_, page)| page.has_rust) {
            let page = format!("{folder}/{}", path.file_name().unwrap().display());
            assert!(listed.contains(&page), "add {page} to tests/manual.rs");
        }
    }
}
