//! Which of the user's variables there are, and which are in scope at each place.

use std::collections::HashMap;
use std::rc::Rc;

use ptx_parser::locals::Local;

use crate::recipe::debug_info::{DebugInfo, Node};
use crate::recipe::link::without_paths;
use crate::recipe::rustc::LIBRARY_PATH;

/// One variable of one inlined call, by its place in [`Table::instances`].
pub type Instance = usize;

#[derive(Default)]
pub struct Table {
    pub instances: Vec<Local>,
    /// What each scope shows, outermost first.
    pub scopes: Vec<Vec<Instance>>,
}

/// Fills a [`Table`] as it is asked. Nodes are known by their numbers.
pub struct Scopes<'a> {
    pub table: Table,
    info: &'a DebugInfo,
    /// The variables that each lexical scope declares.
    declared: HashMap<u32, Vec<u32>>,
    /// By the variable, and the call that was inlined.
    instances: HashMap<(u32, Option<u32>), Option<Instance>>,
    /// By the lexical scope, and the call that was inlined.
    scopes: HashMap<(u32, Option<u32>), Option<usize>>,
    sources: HashMap<u32, Option<Rc<str>>>,
}

impl<'a> Scopes<'a> {
    pub fn new(info: &'a DebugInfo) -> Self {
        let mut declared: HashMap<u32, Vec<u32>> = HashMap::new();
        for (number, node) in info.nodes() {
            if node.kind() == "DILocalVariable"
                && let Some(scope) = node.number("scope")
            {
                declared.entry(scope).or_default().push(number);
            }
        }
        declared.values_mut().for_each(|it| it.sort_unstable());
        Self {
            table: Table::default(),
            info,
            declared,
            instances: HashMap::new(),
            scopes: HashMap::new(),
            sources: HashMap::new(),
        }
    }

    /// `variable` in the call that `location` is in, if it is the user's.
    pub fn instance(&mut self, variable: u32, location: u32) -> Option<Instance> {
        self.instance_in(variable, self.info.numbered(location)?.number("inlinedAt"))
    }

    /// The scope of an instruction, if that is on one of the user's lines.
    pub fn scope(&mut self, location: u32) -> Option<usize> {
        let node = self.info.numbered(location)?;
        node.number("line").filter(|&line| line != 0)?;
        let key = (node.number("scope")?, node.number("inlinedAt"));
        if let Some(&known) = self.scopes.get(&key) {
            return known;
        }
        let scope = self.is_users(node).then(|| {
            let mut frames = Vec::from_iter(self.frames(Some(location)));
            frames.reverse();
            let shown = frames.into_iter().flat_map(|frame| self.visible(frame));
            let shown = shown.collect();
            self.table.scopes.push(shown);
            self.table.scopes.len() - 1
        });
        *self.scopes.entry(key).or_insert(scope)
    }

    /// A location, and those of the inlined calls that led there.
    fn frames(&self, location: Option<u32>) -> impl Iterator<Item = Node<'a>> + use<'a> {
        let info = self.info;
        let first = location.and_then(|it| info.numbered(it));
        std::iter::successors(first, move |&frame| info.follow(frame, "inlinedAt"))
    }

    /// A lexical scope, and those around it up to its function.
    fn enclosing(&self, scope: Option<u32>) -> impl Iterator<Item = u32> + use<'a> {
        let info = self.info;
        std::iter::successors(scope, move |&scope| {
            let node = info.numbered(scope)?;
            (node.kind() != "DISubprogram").then(|| node.number("scope"))?
        })
    }

    fn is_users(&self, location: Node) -> bool {
        let scope = self.info.follow(location, "scope");
        let file = scope.and_then(|scope| self.info.follow(scope, "file"));
        file.is_some_and(is_users_file)
    }

    /// The variables of one call that no other shadows, in the order of the source.
    fn visible(&mut self, frame: Node) -> Vec<Instance> {
        let mut visible: Vec<Instance> = Vec::new();
        for scope in self.enclosing(frame.number("scope")) {
            let mut declared = self.declared.get(&scope).cloned().unwrap_or_default();
            declared.reverse();
            for variable in declared {
                if let Some(instance) = self.instance_in(variable, frame.number("inlinedAt")) {
                    let name = |it: Instance| &self.table.instances[it].name;
                    if visible.iter().all(|&inner| name(inner) != name(instance)) {
                        visible.push(instance);
                    }
                }
            }
        }
        visible.reverse();
        visible.sort_by_key(|&it| self.table.instances[it].line);
        visible
    }

    fn instance_in(&mut self, variable: u32, call: Option<u32>) -> Option<Instance> {
        if let Some(&known) = self.instances.get(&(variable, call)) {
            return known;
        }
        let instance = self.describe(variable, call).map(|local| {
            self.table.instances.push(local);
            self.table.instances.len() - 1
        });
        *self.instances.entry((variable, call)).or_insert(instance)
    }

    fn describe(&mut self, variable: u32, call: Option<u32>) -> Option<Local> {
        let (info, node) = (self.info, self.info.numbered(variable)?);
        let (name, line) = (node.text("name")?, node.number("line")?);
        let source = self.source(node.number("file")?)?;
        // Macros and `for` make up variables, and give them the line that they stand on.
        let text = source.lines().nth((line as usize).checked_sub(1)?)?;
        let after = text_after_binding(text, &name)?;
        let ty = info.follow(node, "type")?;
        let function = info.numbered(self.enclosing(node.number("scope")).last()?)?;
        let callers = self.frames(call).filter(|&frame| self.is_users(frame));
        Some(Local {
            // rustc gives a slice the name of the raw pointer that has its layout.
            rust_type: without_paths(&self.type_name(ty).unwrap_or_default())
                .replace("*const [", "&["),
            layout: info.describe(ty, false).filter(|it| it.size > 0)?,
            function: without_paths(&function.text("name")?),
            line,
            depth: callers.count() as u32,
            // `#[kernel]` turns a slice parameter into a `let`.
            is_parameter: node.get("arg").is_some()
                || name == "self"
                || after.starts_with(':') && !text.contains("let "),
            name,
        })
    }

    fn type_name(&self, ty: Node) -> Option<String> {
        ty.text("name").or_else(|| {
            let element = self.type_name(self.info.follow(ty, "baseType")?)?;
            let length = self.info.list(ty, "elements")?.next()??.get("count")?;
            Some(format!("[{element}; {length}]"))
        })
    }

    fn source(&mut self, file: u32) -> Option<Rc<str>> {
        let node = self.info.numbered(file)?;
        let read = || Some(is_users_file(node).then(|| node.text("source"))??.into());
        self.sources.entry(file).or_insert_with(read).clone()
    }
}

fn is_users_file(file: Node) -> bool {
    let mut parts = ["directory", "filename"]
        .into_iter()
        .filter_map(|it| file.get(it));
    !parts.any(|part| part.starts_with(LIBRARY_PATH))
}

/// What follows `name` in a line of Rust, where it is a whole word and no field, method or macro.
fn text_after_binding<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let code = line.split("//").next()?;
    code.match_indices(name).find_map(|(start, _)| {
        let (before, after) = (&code[..start], &code[start + name.len()..]);
        let is_part = before.ends_with(is_in_name) || after.starts_with(is_in_name);
        let is_other = before.ends_with('.') || after.starts_with(['(', '!', '.', '[']);
        (!is_part && !is_other).then_some(after)
    })
}
