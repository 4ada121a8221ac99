//! Finds the probes in the twin's DWARF sections, by the remarks that LLVM puts beside their bytes.

use std::collections::HashMap;

const REGISTER: u8 = 0x90;
const ADDRESS: u8 = 0x03;
const PLUS: u8 = 0x23;

/// By its label, the registers in each entry of a location list.
type Lists<'a> = HashMap<&'a str, Vec<Vec<String>>>;

#[derive(Default)]
pub struct Locations {
    /// For each probe that has one place, the PTX registers there, in the order of their use.
    pub registers: HashMap<String, Vec<String>>,
    /// Variables in local memory: the instance, its function's frame, and its offset there.
    pub in_frames: Vec<(usize, String, u64)>,
}

/// The data from one remark to the next that names something.
#[derive(Default)]
struct Field<'a> {
    remark: &'a str,
    bytes: Vec<u8>,
    symbol: Option<&'a str>,
}

impl Locations {
    pub fn read(ptx: &str) -> Self {
        let (mut lists, mut list) = (Lists::new(), "");
        for field in fields(ptx, ".debug_loc") {
            if field.remark.starts_with("$L__debug_loc") {
                list = field.remark.trim_end_matches(':');
            }
            let entries = lists.entry(list).or_default();
            match (field.remark, entries.last_mut()) {
                ("Loc expr size", _) => entries.push(Vec::new()),
                ("DW_OP_regx" | "DW_OP_bregx", Some(entry)) => {
                    entry.push(register(&field.bytes).unwrap_or_default())
                }
                _ => {}
            }
        }

        let (mut found, mut location) = (Self::default(), Field::default());
        for field in fields(ptx, ".debug_info") {
            match field.remark {
                "DW_AT_location" => location = field,
                "DW_AT_name" => {
                    let name = String::from_utf8_lossy(&field.bytes).replace('\0', "");
                    found.add(name, &std::mem::take(&mut location), &lists);
                }
                _ => {}
            }
        }
        found
    }

    fn add(&mut self, name: String, at: &Field, lists: &Lists) {
        // An expression begins with its length.
        let expression = at.bytes.get(1..).unwrap_or_default();
        if let Some(instance) = name.strip_prefix('m').and_then(|it| it.parse().ok()) {
            let offset = match expression {
                [ADDRESS] => Some(0),
                [ADDRESS, PLUS, rest @ ..] => number(rest),
                _ => None,
            };
            let place = at.symbol.zip(offset);
            (self.in_frames).extend(place.map(|(frame, at)| (instance, frame.to_owned(), at)));
            return;
        }
        let only = match at.symbol.and_then(|label| lists.get(label)) {
            Some(all) => all
                .first()
                .filter(|first| all.iter().all(|it| it == *first))
                .cloned(),
            None => register(expression)
                .filter(|_| expression[0] == REGISTER)
                .map(|it| vec![it]),
        };
        self.registers.extend(only.map(|register| (name, register)));
    }
}

fn fields<'a>(ptx: &'a str, section: &str) -> Vec<Field<'a>> {
    let lines = ptx.lines().map(str::trim);
    let lines = lines.skip_while(|it| !(it.starts_with(".section") && it.ends_with(section)));
    let mut fields: Vec<Field> = Vec::new();
    for line in lines.take_while(|&line| line != "}") {
        let (data, remark) = line.split_once("//").unwrap_or((line, ""));
        let remark = if line.ends_with(':') {
            line
        } else {
            remark.trim()
        };
        // The bytes of a number are remarked on with that number, or with nothing.
        if remark.starts_with(|first: char| !first.is_ascii_digit() && first != '-') {
            fields.push(Field {
                remark,
                ..Field::default()
            });
        }
        match (fields.last_mut(), data.trim().split_once(' ')) {
            (Some(field), Some((".b8", bytes))) => {
                (field.bytes).extend(bytes.split(',').filter_map(|it| it.parse::<u8>().ok()));
            }
            (Some(field), Some((_, symbol))) => field.symbol = field.symbol.or(Some(symbol)),
            _ => {}
        }
    }
    fields
}

/// For PTX, a register's number is its name in ASCII.
fn register(expression: &[u8]) -> Option<String> {
    let name = number(expression.get(1..)?)?.to_be_bytes();
    let name = str::from_utf8(&name).ok()?.trim_start_matches('\0');
    name.starts_with('%').then(|| name.to_owned())
}

/// The LEB128 number that `bytes` begin with.
fn number(bytes: &[u8]) -> Option<u64> {
    let last = bytes.iter().position(|byte| byte & 0x80 == 0)?;
    let add = |sum: u64, byte: &u8| Some(sum.checked_mul(128)? | u64::from(byte & 0x7f));
    bytes[..=last].iter().rev().try_fold(0, add)
}
