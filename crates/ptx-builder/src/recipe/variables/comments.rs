//! Writes a function's variables as changes from one instruction to the next in the text.

use ptx_parser::locals::{Change, Local, Piece, changes_comment, scope_comment};

use super::flow::Places;
use super::listing::Body;
use super::scopes::Table;

/// Each comment, and the line of `body` that it goes above.
pub fn write(body: &Body, twin: &Body, places: &Places, table: &Table) -> Vec<(usize, String)> {
    // The inlined calls of one function share their variables' numbers.
    let mut locals: Vec<&Local> = Vec::new();
    let mut numbers = vec![None; table.instances.len()];
    let mut written: Vec<Vec<&Piece<String>>> = Vec::new();
    let (mut scopes, mut current) = (Vec::new(), None);
    let mut comments = Vec::new();
    places.before_each(|index, state| {
        let line = &body.lines[index];
        let shown = twin.lines[index]
            .row
            .and_then(|row| table.scopes.get(row - 1));
        if line.code.ends_with(':') || line.code.starts_with('.') {
            return;
        }
        let (mut ids, mut changes) = (Vec::new(), Vec::new());
        for &instance in shown.into_iter().flatten() {
            let local = &table.instances[instance];
            let id = *numbers[instance].get_or_insert_with(|| number(&mut locals, local));
            written.resize(locals.len(), Vec::new());
            ids.push(id);
            let (old, new) = (&written[id], places.pieces_of(instance, state));
            let found = differences(old, &new, local.layout.size).into_iter();
            changes.extend(found.map(|change| (id, local.layout.size, change)));
            written[id] = new;
        }
        let scope = number(&mut scopes, ids);
        let entered = (current.replace(scope) != Some(scope)).then_some(scope);
        if entered.is_some() || !changes.is_empty() {
            comments.push((line.index, changes_comment(entered, &changes)));
        }
    });
    let Some(&(top, _)) = comments.first().filter(|_| !locals.is_empty()) else {
        return Vec::new();
    };
    let variables = locals.iter().enumerate().map(|(id, it)| it.comment(id));
    let scopes = scopes
        .iter()
        .enumerate()
        .map(|(id, it)| scope_comment(id, it));
    let head = variables.chain(scopes).map(|comment| (top, comment));
    head.chain(comments).collect()
}

/// The place of `item` in `known`, to which it is added if it is new.
fn number<T: PartialEq>(known: &mut Vec<T>, item: T) -> usize {
    known.iter().position(|it| *it == item).unwrap_or_else(|| {
        known.push(item);
        known.len() - 1
    })
}

fn differences(old: &[&Piece<String>], new: &[&Piece<String>], size: u64) -> Vec<Change> {
    if new.is_empty() && !old.is_empty() {
        return vec![Change::Lose(0..size)];
    }
    // Equal pieces are one piece, so their addresses tell.
    let has = |all: &[&Piece<String>], one| all.iter().any(|&it| std::ptr::eq(it, one));
    let is_replaced = |one: &Piece<String>| new.iter().any(|it| it.overlaps(&one.range()));
    let lost = old.iter().filter(|&&it| !is_replaced(it));
    let bound = new.iter().filter(|&&it| !has(old, it));
    (lost.map(|it| Change::Lose(it.range())))
        .chain(bound.map(|&it| Change::Bind(it.clone())))
        .collect()
}
