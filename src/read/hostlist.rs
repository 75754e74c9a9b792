//! Lists of hosts such as `node[001-512],login1`, as Slurm and ClusterShell write them.

use nodeset::NodeSet;
use rustc_hash::FxHashSet;

use super::cursor::MAX_NAME;
use crate::wire::number::grouped;

/// `nodeset` recurses for each pair, on the stack.
const MAX_PARENTHESES: usize = 32;
/// `nodeset` goes through all hosts so far for each term. This bounds the product of the two.
const MAX_WORK: u64 = 1 << 29;
/// So a long list is expanded this many terms at a time.
const TERMS_AT_ONCE: usize = 64;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("it names more than {} hosts", grouped(*.0))]
    TooMany(u64),
    #[error("groups are not looked up; expand them with nodeset -f")]
    Group,
    #[error("it has more than {MAX_PARENTHESES} pairs of parentheses")]
    TooDeep,
    #[error("it has too many terms for its size; fold it with nodeset -f")]
    TooManyTerms,
    #[error("a name is longer than {MAX_NAME} bytes")]
    LongName,
    #[error("a range has a step of 0")]
    ZeroStep,
    #[error("it names no host")]
    Empty,
    #[error(transparent)]
    Syntax(#[from] nodeset::NodeSetParseError),
}

/// How many numbers `7`, `1-9` or `1-9/2` stands for, at most.
fn range_length(range: &str) -> u64 {
    let mut bounds = range.split(['-', '/']).map(str::parse::<u64>);
    match (bounds.next(), bounds.next()) {
        (Some(Ok(first)), Some(Ok(last))) => first.abs_diff(last).saturating_add(1),
        _ => 1,
    }
}

/// `nodeset` would divide by it.
fn has_zero_step(range: &str) -> bool {
    let is_number = |text: &str| text.parse::<u64>().is_ok();
    range
        .split_once('/')
        .is_some_and(|(bounds, step)| step.parse() == Ok(0) && bounds.split('-').all(is_number))
}

/// What stands between the operators, such as `r[1-2]n[1,3]`.
fn terms(list: &str) -> impl Iterator<Item = &str> {
    let mut is_in_brackets = false;
    let ends_term = move |c: char| {
        is_in_brackets = c == '[' || is_in_brackets && c != ']';
        !is_in_brackets && (c.is_whitespace() || ",&!^()".contains(c))
    };
    list.split(ends_term).filter(|term| !term.is_empty())
}

/// At least as many as `list` names, with those that its operators take away. `nodeset` expands
/// each range as it parses, so a list must be measured before.
pub fn upper_bound(list: &str) -> u64 {
    let hosts_of = |term: &str| {
        let dimensions = term
            .split(['[', ']'])
            .map(|ranges| ranges.split(',').map(range_length).fold(0, u64::saturating_add));
        dimensions.fold(1, u64::saturating_mul)
    };
    terms(list).map(hosts_of).fold(0, u64::saturating_add)
}

/// Whether it only adds hosts, as Slurm's lists do.
pub fn is_union(list: &str) -> bool {
    !list.contains(['&', '!', '^', '(', ')']) && terms(list).all(|term| term != "-")
}

/// Refuses what `nodeset` cannot take. Returns the list's [`upper_bound`].
fn check(list: &str, max_hosts: u64) -> Result<u64, Error> {
    let fixed_bytes = |term: &str| term.split(['[', ']']).step_by(2).map(str::len).sum::<usize>();
    let hosts = upper_bound(list);
    if list.contains('@') {
        Err(Error::Group)
    } else if list.matches('(').count() > MAX_PARENTHESES {
        Err(Error::TooDeep)
    } else if hosts > max_hosts {
        Err(Error::TooMany(max_hosts))
    } else if terms(list).any(|term| fixed_bytes(term) > MAX_NAME) {
        Err(Error::LongName)
    } else if terms(list).flat_map(|term| term.split(['[', ']', ','])).any(has_zero_step) {
        Err(Error::ZeroStep)
    } else {
        Ok(hosts)
    }
}

pub fn parse(list: &str, max_hosts: u64) -> Result<NodeSet, Error> {
    if check(list, max_hosts)?.saturating_mul(terms(list).count() as u64) > MAX_WORK {
        return Err(Error::TooManyTerms);
    }
    let hosts: NodeSet = list.parse()?;
    if hosts.is_empty() { Err(Error::Empty) } else { Ok(hosts) }
}

/// Each host once. A union may have any number of terms here, and is then only partly sorted.
pub fn names(list: &str, max_hosts: u64) -> Result<Vec<String>, Error> {
    let terms = Vec::from_iter(terms(list));
    if terms.len() <= TERMS_AT_ONCE || !is_union(list) {
        return Ok(parse(list, max_hosts)?.iter().collect());
    }
    check(list, max_hosts)?;
    let (mut names, mut seen) = (Vec::new(), FxHashSet::default());
    for some in terms.chunks(TERMS_AT_ONCE) {
        let hosts = parse(&some.join(","), max_hosts)?;
        names.extend(hosts.iter().filter(|name| seen.insert(name.clone())));
    }
    Ok(names)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_measured_as_it_expands() {
        for list in ["a", "n[01-16]", "r[1-3]n[1-4,7]-ib,login-1 x[2,4]", "1-5", "gpu-[1-2]-7"] {
            assert_eq!(upper_bound(list), parse(list, 100).unwrap().len() as u64, "{list}");
        }
    }

    #[test]
    fn a_step_of_zero_is_refused_and_a_port_numbered_zero_is_not() {
        for list in ["n[1-9/0]", "a,n[1,3-9/00]", "1-9/0", "(n[1-9/0])"] {
            assert!(matches!(parse(list, 100), Err(Error::ZeroStep)), "{list}");
        }
        assert_eq!(names("Eth[1-2]/0,xe-1/0", 100).unwrap(), ["Eth1/0", "Eth2/0", "xe-1/0"]);
    }

    #[test]
    fn a_range_cannot_repeat_a_long_name() {
        let list = format!("{0}[1,2]{0}[1-9]", "n".repeat(200));
        assert!(matches!(parse(&list, 100), Err(Error::LongName)));
    }

    #[test]
    fn a_union_of_many_terms_names_each_host_once() {
        let list = Vec::from_iter((0..200).map(|it| format!("n[{it}-{}]", it + 1))).join(", ");
        assert_eq!(
            names(&list, 400).unwrap(),
            Vec::from_iter((0..=200).map(|it| format!("n{it}")))
        );
        assert_eq!(names(&format!("{list}!n[1-200]"), 600).unwrap(), ["n0"]);
    }

    #[test]
    fn many_operators_on_many_hosts_are_refused() {
        let list = format!("n[1-500000]{}", "!n7".repeat(2000));
        assert!(matches!(names(&list, 1 << 20), Err(Error::TooManyTerms)));
    }

    #[test]
    fn a_deep_list_is_refused_before_it_overflows_the_stack() {
        assert!(matches!(parse(&"(a,".repeat(100_000), u64::MAX), Err(Error::TooDeep)));
    }

    #[test]
    fn a_list_over_the_cap_is_refused_before_it_expands() {
        for list in ["n[1-4000000000]", "1-4000000000", "a,(r[1-11]n[1-10])", "n[1-60],m[1-60]"] {
            assert!(matches!(parse(list, 100), Err(Error::TooMany(100))), "{list}");
        }
    }
}
