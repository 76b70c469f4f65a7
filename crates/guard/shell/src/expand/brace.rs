//! `{a,b}` and `{1..3}`.

use std::borrow::Cow;

use crate::error::{Error, Result};
use crate::limits::{MAX_NESTING, MAX_SEQUENCE};
use crate::syntax::{Part, Word};
use crate::{Gap, Hole, World};

#[derive(Clone, Copy)]
enum Atom<'a> {
    Character(char),
    Part(&'a Part),
}

pub(super) fn expand_braces<'a>(word: &'a Word, world: &mut dyn World) -> Result<Cow<'a, [Word]>> {
    if !word.iter().any(|part| matches!(part, Part::Bare(text) if text.contains('{'))) {
        return Ok(Cow::Borrowed(std::slice::from_ref(word)));
    }
    let mut atoms = Vec::new();
    for part in word {
        match part {
            Part::Bare(text) => {
                world.meter().spend(text.len() / 2)?;
                atoms.extend(text.chars().map(Atom::Character));
            }
            other => atoms.push(Atom::Part(other)),
        }
    }
    let expanded = expand(&atoms, world, 0)?;
    Ok(match expanded.as_slice() {
        [same] if same.len() == atoms.len() => Cow::Borrowed(std::slice::from_ref(word)),
        words => words.iter().map(|atoms| assemble(atoms)).collect(),
    })
}

fn expand<'a>(atoms: &[Atom<'a>], world: &mut dyn World, depth: usize) -> Result<Vec<Vec<Atom<'a>>>> {
    if depth == MAX_NESTING {
        return Err(Error::TooDeep);
    }
    let mut words = vec![Vec::new()];
    let mut rest = atoms;
    while let Some((first, after)) = rest.split_first() {
        let group = if matches!(first, Atom::Character('{')) { group(after, world, depth)? } else { None };
        let (members, after) = group.unwrap_or_else(|| (vec![vec![*first]], after));
        rest = after;
        if let [only] = members.as_slice() {
            world.meter().spend(words.len() * only.len().div_ceil(8))?;
            for word in &mut words {
                word.extend(only);
            }
            continue;
        }
        let mut product = Vec::new();
        for (word, member) in words.iter().flat_map(|word| members.iter().map(move |member| (word, member))) {
            world.meter().spend(1 + (word.len() + member.len()) / 8)?;
            product.push([word.as_slice(), member].concat());
        }
        words = product;
    }
    Ok(words)
}

type Group<'a, 'rest> = (Vec<Vec<Atom<'a>>>, &'rest [Atom<'a>]);

/// The members of the group that `atoms` finishes, and what follows it.
fn group<'a, 'rest>(
    atoms: &'rest [Atom<'a>],
    world: &mut dyn World,
    depth: usize,
) -> Result<Option<Group<'a, 'rest>>> {
    let mut open = 0_usize;
    let mut pieces = Vec::new();
    let mut start = 0;
    for (at, atom) in atoms.iter().enumerate() {
        world.meter().spend(usize::from(at % 16 == 0))?;
        match atom {
            Atom::Character('{') => open += 1,
            Atom::Character('}') if open > 0 => open -= 1,
            Atom::Character(end @ (',' | '}')) if open == 0 => {
                pieces.extend(atoms.get(start..at));
                start = at + 1;
                if *end == '}' {
                    let members = match pieces.as_slice() {
                        [only] => sequence(only, world),
                        _ => Some(alternatives(&pieces, world, depth)?),
                    };
                    return Ok(members.zip(atoms.get(start..)));
                }
            }
            _ => {}
        }
    }
    Ok(None)
}

fn alternatives<'a>(
    pieces: &[&[Atom<'a>]],
    world: &mut dyn World,
    depth: usize,
) -> Result<Vec<Vec<Atom<'a>>>> {
    let expanded: Result<Vec<_>> = pieces.iter().map(|piece| expand(piece, world, depth + 1)).collect();
    Ok(expanded?.concat())
}

fn sequence<'a>(atoms: &[Atom<'_>], world: &mut dyn World) -> Option<Vec<Vec<Atom<'a>>>> {
    let character =
        |atom: &Atom<'_>| if let Atom::Character(character) = atom { Some(*character) } else { None };
    let text: String = atoms.iter().map(character).collect::<Option<_>>()?;
    let (from, to, step) = match *text.split("..").collect::<Vec<_>>() {
        [from, to] => (from, to, 1),
        [from, to, step] => {
            (from, to, usize::try_from(step.parse::<i64>().ok()?.unsigned_abs()).ok()?.max(1))
        }
        _ => return None,
    };
    let mut members: Vec<String> = match (from.as_bytes(), to.as_bytes()) {
        (&[from], &[to]) if from.is_ascii_alphabetic() && to.is_ascii_alphabetic() => {
            count(from, to, step).map(|letter| char::from(letter).to_string()).collect()
        }
        _ if Hole::any_in(&text) => vec![Hole::derived_from(&text)],
        _ => {
            let is_padded =
                |number: &str| number.trim_start_matches('-').starts_with('0') && number.len() > 1;
            let width =
                if is_padded(from) || is_padded(to) { from.len().max(to.len()).min(MAX_SEQUENCE) } else { 0 };
            let numbers = count::<i64>(from.parse().ok()?, to.parse().ok()?, step);
            numbers.take(MAX_SEQUENCE + 1).map(|number| format!("{number:0width$}")).collect()
        }
    };
    if let Some(last) = members.get_mut(MAX_SEQUENCE) {
        world.skipped(Gap::LongSequence);
        *last = Hole::Unknown.text();
    }
    Some(members.iter().map(|member| member.chars().map(Atom::Character).collect()).collect())
}

fn count<T: Ord + 'static>(from: T, to: T, step: usize) -> Box<dyn Iterator<Item = T>>
where
    std::ops::RangeInclusive<T>: DoubleEndedIterator<Item = T>,
{
    if from <= to { Box::new((from..=to).step_by(step)) } else { Box::new((to..=from).rev().step_by(step)) }
}

fn assemble(atoms: &[Atom<'_>]) -> Word {
    let mut word = Word::new();
    for atom in atoms {
        match (atom, word.last_mut()) {
            // Once braces have expanded, a word no longer counts as `NAME=~/path`.
            (Atom::Character(character), Some(Part::Bare(text))) if !text.ends_with('=') => {
                text.push(*character);
            }
            (Atom::Character(character), _) => word.push(Part::Bare(character.to_string())),
            (Atom::Part(part), _) => word.push((*part).clone()),
        }
    }
    word
}
