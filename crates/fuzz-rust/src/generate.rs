//! Makes a function from a seed, by filling the holes in rules with variables and other rules.

use std::collections::HashMap;

use fastrand::Rng;

use crate::rules::{Rule, TOPICS, Topic, is_in};
use crate::{Function, Scalar, Variable, inputs};

/// One warp, so its threads take different branches side by side.
const ROWS: usize = 32;
const MOST_NESTED_RULES: u32 = 3;

/// The function of this seed, and its inputs. Nothing is expected of it yet.
pub fn generate(seed: u64) -> Function {
    let mut generator = Generator {
        rng: Rng::with_seed(seed),
        scope: Vec::new(),
        uses: 0,
        nested_rules_left: 0,
    };
    for name in ["a", "b", "c", "d"] {
        let ty = generator.choose_type("any");
        generator.scope.push(Variable {
            name: name.into(),
            ty,
        });
    }
    let parameters = generator.scope.clone();
    let body = (0..generator.rng.u32(2..=4))
        .map(|index| generator.statement(format!("v{index}")))
        .collect();
    let results = generator.scope.split_off(parameters.len());
    let columns = parameters.iter().cycle().take(ROWS * parameters.len());
    let inputs = columns
        .map(|parameter| inputs::value(&mut generator.rng, parameter.ty))
        .collect();
    Function {
        seed,
        parameters,
        body,
        results,
        inputs,
        expected: Vec::new(),
    }
}

struct Generator {
    rng: Rng,
    /// The variables that an expression can read, the newest last.
    scope: Vec<Variable>,
    /// How many rules have been used.
    uses: u32,
    nested_rules_left: u32,
}

/// One use of a rule.
struct Use {
    /// Ends the names of its variables, so that they shadow no others.
    number: u32,
    /// What its type variables stand for so far.
    types: HashMap<String, Scalar>,
}

impl Generator {
    fn statement(&mut self, name: String) -> String {
        self.nested_rules_left = MOST_NESTED_RULES;
        let gives_value = |rule: &Rule| Scalar::ALL.iter().any(|&ty| is_in(rule.section, ty));
        let rule = self.choose_rule(|topic| topic.weight, gives_value);
        let ty = self.choose_type(rule.section);
        let statement = format!("    let {name}: {ty} = {};\n", self.apply(rule, ty));
        self.scope.push(Variable { name, ty });
        statement
    }

    /// An expression that needs no parentheses around it.
    fn expression(&mut self, ty: Scalar) -> String {
        if self.nested_rules_left > 0 && self.rng.u32(..3) == 0 {
            self.nested_rules_left -= 1;
            let rule =
                self.choose_rule(|topic| topic.nested_weight, |rule| is_in(rule.section, ty));
            format!("({})", self.apply(rule, ty))
        } else if self.rng.u32(..8) == 0 {
            self.literal(ty)
        } else {
            self.variable(ty)
        }
    }

    fn literal(&mut self, ty: Scalar) -> String {
        let literal = ty.literal(inputs::value(&mut self.rng, ty));
        if literal.starts_with('-') {
            format!("({literal})")
        } else {
            literal
        }
    }

    /// Favours the newest, so that a loop's body depends on its counter and on the last step.
    fn variable(&mut self, ty: Scalar) -> String {
        let mut candidates: Vec<_> = self
            .scope
            .iter()
            .filter(|variable| variable.ty == ty)
            .collect();
        match self.rng.u32(..4) {
            0 => candidates = self.scope.iter().rev().take(2).collect(),
            1 => candidates = self.scope.iter().collect(),
            _ if candidates.is_empty() => candidates = self.scope.iter().collect(),
            _ => {}
        }
        let Variable { name, ty: from } = pick(&mut self.rng, &candidates);
        match (*from, ty) {
            _ if *from == ty => name.clone(),
            (_, Scalar::Bool) => format!("({name} as u8 & 1 == 1)"),
            (Scalar::Bool, _) if ty.is_float() => format!("({name} as u8 as {ty})"),
            _ => format!("({name} as {ty})"),
        }
    }

    /// Half the time a type that is already in use, so that not every operand needs a cast.
    fn choose_type(&mut self, class: &str) -> Scalar {
        let mut types: Vec<_> = self.scope.iter().map(|variable| variable.ty).collect();
        types.retain(|&ty| is_in(class, ty));
        if types.is_empty() || self.rng.bool() {
            types = Scalar::ALL
                .into_iter()
                .filter(|&ty| is_in(class, ty))
                .collect();
        }
        pick(&mut self.rng, &types)
    }

    fn choose_rule(
        &mut self,
        weight: fn(&Topic) -> u32,
        fits: impl Fn(&Rule) -> bool,
    ) -> &'static Rule {
        let topics = TOPICS.iter().filter(|topic| topic.rules.iter().any(&fits));
        let tickets = topics.flat_map(|topic| std::iter::repeat_n(topic, weight(topic) as usize));
        let topic = pick(&mut self.rng, &tickets.collect::<Vec<_>>());
        let rules: Vec<_> = topic.rules.iter().filter(|rule| fits(rule)).collect();
        pick(&mut self.rng, &rules)
    }

    fn apply(&mut self, rule: &Rule, ty: Scalar) -> String {
        self.uses += 1;
        let types = HashMap::from([("T".into(), ty), ("Twin".into(), ty.twin())]);
        self.expand(
            &rule.template,
            &mut Use {
                number: self.uses,
                types,
            },
        )
    }

    fn expand(&mut self, mut template: &str, this: &mut Use) -> String {
        let mut text = String::new();
        while let Some(start) = template.find(['#', '$', '@', '%', '`']) {
            text += &template[..start];
            let (mark, rest) = template[start..].split_at(1);
            let (word, after) = split_word(rest);
            template = after;
            text += &match mark {
                "`" => {
                    let choices;
                    (choices, template) = rest.split_once('`').expect("a choice is closed");
                    let choice = pick(&mut self.rng, &choices.split(' ').collect::<Vec<_>>());
                    self.expand(choice, this)
                }
                // Rust's own use of the mark.
                _ if word.is_empty() => mark.to_owned(),
                "%" => format!("{word}_{}", this.number),
                "$" => self.resolve(word, this).to_string(),
                "@" if let Ok(least) = word.parse::<u32>() => {
                    let most;
                    (most, template) = split_word(after.trim_start_matches('-'));
                    self.rng
                        .u32(least..=most.parse().expect("a range has an end"))
                        .to_string()
                }
                "@" => {
                    let ty = self.resolve(word, this);
                    self.literal(ty)
                }
                _ => {
                    let mut visible = "";
                    if let Some(list) = after.strip_prefix('[') {
                        (visible, template) = list.split_once(']').expect("a list is closed");
                    }
                    self.fill_hole(word, visible, this)
                }
            };
        }
        text + template
    }

    /// `visible` lists those of the rule's own variables that the hole can read, as `x:T,i:u8`.
    fn fill_hole(&mut self, word: &str, visible: &str, this: &mut Use) -> String {
        let outer_len = self.scope.len();
        for (name, ty) in visible.split(',').filter_map(|entry| entry.split_once(':')) {
            let (name, ty) = (format!("{name}_{}", this.number), self.resolve(ty, this));
            self.scope.push(Variable { name, ty });
        }
        let text = if word.starts_with('_') {
            let rules = TOPICS.iter().flat_map(|topic| &topic.rules);
            let fragments: Vec<_> = rules.filter(|rule| rule.section == word).collect();
            let fragment = pick(&mut self.rng, &fragments);
            self.expand(&fragment.template, this)
        } else {
            let ty = self.resolve(word, this);
            self.expression(ty)
        };
        self.scope.truncate(outer_len);
        text
    }

    /// The type that `name` stands for throughout this use of a rule.
    fn resolve(&mut self, name: &str, this: &mut Use) -> Scalar {
        let class = match name {
            "A" | "B" => "any",
            "I" | "J" => "integer",
            "S" => "signed",
            "U" => "unsigned",
            "N" => "narrow",
            "F" => "float",
            _ => name,
        };
        *this
            .types
            .entry(name.to_owned())
            .or_insert_with(|| self.choose_type(class))
    }
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    *rng.choice(choices)
        .expect("each name in a rule is a type, a class or a fragment")
}

fn split_word(text: &str) -> (&str, &str) {
    let is_outside = |letter: char| !letter.is_ascii_alphanumeric() && letter != '_';
    text.split_at(text.find(is_outside).unwrap_or(text.len()))
}
