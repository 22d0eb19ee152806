//! A three-way merge of TOML values.

use std::collections::{BTreeSet, HashMap, VecDeque};
use toml::{Table, Value};

/// The changes from `base` to `ours` and to `theirs`, together. Where they clash, theirs wins, and the list has the
/// key and our value.
pub(crate) fn merge(base: Table, ours: Table, theirs: Table) -> (Table, Vec<(String, String)>) {
    let mut merge = Merge::default();
    (merge.tables(&base, &ours, &theirs, ""), merge.clashes)
}

#[derive(Default)]
struct Merge {
    clashes: Vec<(String, String)>,
}

impl Merge {
    fn values(
        &mut self,
        base: Option<&Value>,
        ours: Option<&Value>,
        theirs: Option<&Value>,
        key: &str,
    ) -> Option<Value> {
        if ours == base || ours == theirs {
            return theirs.cloned();
        }
        if theirs == base {
            return ours.cloned();
        }
        if let (Some(Value::Table(ours)), Some(Value::Table(theirs))) = (ours, theirs) {
            let base = base.and_then(Value::as_table).cloned().unwrap_or_default();
            return Some(self.tables(&base, ours, theirs, &format!("{key}.")).into());
        }
        if let [Some(base), Some(ours), Some(theirs)] = [base, ours, theirs].map(list_of_tables) {
            return Some(self.lists(base, ours, theirs, key).into());
        }
        self.clashes.push((key.into(), ours.map_or("nothing".into(), Value::to_string)));
        theirs.cloned()
    }

    fn tables(&mut self, base: &Table, ours: &Table, theirs: &Table, prefix: &str) -> Table {
        let merged = |key: &String| {
            Some((key.clone(), self.values(base.get(key), ours.get(key), theirs.get(key), &format!("{prefix}{key}"))?))
        };
        BTreeSet::from_iter(ours.keys().chain(theirs.keys())).into_iter().filter_map(merged).collect()
    }

    /// In their order, with what we added at the end.
    fn lists(&mut self, base: &[Value], ours: &[Value], theirs: &[Value], key: &str) -> Vec<Value> {
        let (our_origins, their_origins) = (origins(base, ours), origins(base, theirs));
        let mut our_versions = vec![None; base.len()];
        our_origins
            .iter()
            .zip(ours)
            .for_each(|(origin, item)| origin.iter().for_each(|at| our_versions[*at] = Some(item)));
        let kept = BTreeSet::from_iter(their_origins.iter().flatten().copied());
        let removed = (0..base.len()).filter(|at| !kept.contains(at)).map(|at| (Some(at), None));

        let mut merged = Vec::new();
        for (origin, item) in their_origins.iter().copied().zip(theirs.iter().map(Some)).chain(removed) {
            merged.extend(match origin {
                Some(at) => self.values(Some(&base[at]), our_versions[at], item, &format!("{key}.{at}")),
                None => item.cloned(),
            });
        }
        let added = our_origins.iter().zip(ours).filter(|(origin, _)| origin.is_none());
        merged.extend(added.map(|(_, item)| item.clone()));
        merged
    }
}

/// An absent list is an empty one.
pub(super) fn list_of_tables(value: Option<&Value>) -> Option<&[Value]> {
    let list = value.map_or(Some(&[][..]), |value| value.as_array().map(Vec::as_slice))?;
    list.iter().all(Value::is_table).then_some(list)
}

/// For each table of `new`, which of `old` it is, changed or not; nothing for one that was added.
pub(super) fn origins(old: &[Value], new: &[Value]) -> Vec<Option<usize>> {
    /// How many unclaimed tables each changed one is compared with, which keeps long lists quick.
    const CANDIDATES: usize = 32;
    let mut unchanged = HashMap::<_, VecDeque<_>>::new();
    old.iter().enumerate().for_each(|(at, item)| unchanged.entry(item.to_string()).or_default().push_back(at));
    let mut origins = Vec::from_iter(new.iter().map(|item| unchanged.get_mut(&item.to_string())?.pop_front()));

    let mut unclaimed = BTreeSet::from_iter(unchanged.into_values().flatten());
    let mut changed = BTreeSet::from_iter((0..new.len()).filter(|at| origins[*at].is_none()));
    let likeness = |(to, from): (usize, usize)| {
        let keys = new[to].as_table().into_iter().flatten();
        (keys.filter(|(key, value)| old[from].get(key) == Some(value)).count(), std::cmp::Reverse((to, from)))
    };
    loop {
        let pairs =
            changed.iter().take(CANDIDATES).flat_map(|to| unclaimed.iter().take(CANDIDATES).map(|from| (*to, *from)));
        // One that has moved and is mostly different is another.
        let pairs = pairs
            .filter(|&(to, from)| to == from || 2 * likeness((to, from)).0 >= new[to].as_table().map_or(0, Table::len));
        let Some((to, from)) = pairs.max_by_key(|pair| likeness(*pair)) else { return origins };
        origins[to] = Some(from);
        changed.remove(&to);
        unclaimed.remove(&from);
    }
}
