//! Lists of hosts such as `node[001-512],login1`, as Slurm and ClusterShell write them.

use nodeset::NodeSet;

use crate::wire::number::grouped;

/// `nodeset` recurses for each pair, on the stack.
const MAX_PARENTHESES: usize = 32;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("it names more than {} hosts", grouped(*.0))]
    TooMany(u64),
    #[error("groups are not looked up; expand them with nodeset -f")]
    Group,
    #[error("it has more than {MAX_PARENTHESES} pairs of parentheses")]
    TooDeep,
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

/// At least as many as `list` names. `nodeset` expands each range as it parses, so a list must be
/// measured before.
fn upper_bound(list: &str) -> u64 {
    let mut is_in_brackets = false;
    let ends_term = |c: char| {
        is_in_brackets = c == '[' || is_in_brackets && c != ']';
        !is_in_brackets && (c.is_whitespace() || ",&!^()".contains(c))
    };
    let hosts_of = |term: &str| {
        let dimensions = term
            .split(['[', ']'])
            .map(|ranges| ranges.split(',').map(range_length).fold(0, u64::saturating_add));
        dimensions.fold(1, u64::saturating_mul)
    };
    list.split(ends_term).map(hosts_of).fold(0, u64::saturating_add)
}

pub fn parse(list: &str, max_hosts: u64) -> Result<NodeSet, Error> {
    if list.contains('@') {
        return Err(Error::Group);
    } else if list.matches('(').count() > MAX_PARENTHESES {
        return Err(Error::TooDeep);
    } else if upper_bound(list) > max_hosts {
        return Err(Error::TooMany(max_hosts));
    }
    let hosts: NodeSet = list.parse()?;
    if hosts.is_empty() { Err(Error::Empty) } else { Ok(hosts) }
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
