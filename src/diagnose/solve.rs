//! The cheapest set of faults: each costs its price, and each symptom costs what it does under the
//! best of them. This is facility location, solved greedily and then improved.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::catalog::cost::{Cost, FAULT};

const MAX_PASSES: usize = 4;
/// Only the faults that explain most are tried without, and as many of the others with.
const MAX_TRIALS: usize = 16;
/// Less is rounding.
const LEAST_GAIN: Cost = 1e-6;

/// A fault as the solver sees it.
#[derive(Debug)]
pub struct Candidate {
    pub price: Cost,
    /// The symptoms that it can explain, and what each then costs.
    pub costs: Vec<(usize, Cost)>,
}

/// A fault that is chosen.
#[derive(Debug)]
pub struct Choice {
    pub fault: usize,
    /// Those that it explains best.
    pub symptoms: Vec<usize>,
    /// How much more it would cost to do without it.
    pub gain: Cost,
    /// How much more each other fault would cost in its place, the least first.
    pub rivals: Vec<(usize, Cost)>,
}

struct Solver<'a> {
    faults: &'a [Candidate],
    /// For each symptom, the faults that can explain it and its cost under each.
    options: Vec<Vec<(usize, Cost)>>,
    unexplained: Vec<Cost>,
    is_chosen: Vec<bool>,
}

/// Faults and symptoms that have nothing to do with any others.
#[derive(Default)]
struct Cluster {
    faults: Vec<usize>,
    symptoms: Vec<usize>,
}

impl<'a> Solver<'a> {
    fn new(faults: &'a [Candidate], tolerances: &[Option<Cost>]) -> Self {
        let mut options = vec![Vec::new(); tolerances.len()];
        for (index, fault) in faults.iter().enumerate() {
            fault.costs.iter().for_each(|(symptom, cost)| options[*symptom].push((index, *cost)));
        }
        // What chance cannot explain costs more than a fault of its own would.
        let unexplained = |(options, tolerance): (&Vec<(usize, Cost)>, &Option<Cost>)| {
            let alone = options.iter().map(|(fault, cost)| faults[*fault].price + cost);
            tolerance.unwrap_or_else(|| FAULT + alone.reduce(f64::min).unwrap_or(0.0))
        };
        let unexplained = options.iter().zip(tolerances).map(unexplained).collect();
        Self { faults, options, unexplained, is_chosen: vec![false; faults.len()] }
    }

    fn clusters(&self) -> Vec<Cluster> {
        let (mut clusters, mut is_seen) = (Vec::new(), vec![false; self.options.len()]);
        let mut is_member = vec![false; self.faults.len()];
        for start in 0..self.options.len() {
            let (mut cluster, mut frontier) = (Cluster::default(), vec![start]);
            while let Some(symptom) = frontier.pop() {
                if std::mem::replace(&mut is_seen[symptom], true) {
                    continue;
                }
                cluster.symptoms.push(symptom);
                for (fault, _) in &self.options[symptom] {
                    if !std::mem::replace(&mut is_member[*fault], true) {
                        cluster.faults.push(*fault);
                        frontier.extend(self.faults[*fault].costs.iter().map(|(other, _)| *other));
                    }
                }
            }
            if !cluster.faults.is_empty() {
                cluster.faults.sort_unstable();
                clusters.push(cluster);
            }
        }
        clusters
    }

    /// The best chosen fault for a symptom, other than `without`, and the symptom's cost.
    fn best(&self, symptom: usize, without: Option<usize>) -> (Option<usize>, Cost) {
        let mut best = (None, self.unexplained[symptom]);
        for (fault, cost) in &self.options[symptom] {
            if self.is_chosen[*fault] && Some(*fault) != without && *cost < best.1 {
                best = (Some(*fault), *cost);
            }
        }
        best
    }

    /// What `fault` saves beside the other chosen ones.
    fn gain(&self, fault: usize) -> Cost {
        let Candidate { price, costs } = &self.faults[fault];
        let saving =
            |(symptom, cost): &(usize, Cost)| (self.best(*symptom, Some(fault)).1 - cost).max(0.0);
        costs.iter().map(saving).sum::<Cost>() - price
    }

    fn chosen(&self, cluster: &Cluster) -> Vec<usize> {
        cluster.faults.iter().copied().filter(|fault| self.is_chosen[*fault]).collect()
    }

    fn total(&self, cluster: &Cluster) -> Cost {
        let symptoms = cluster.symptoms.iter().map(|symptom| self.best(*symptom, None).1);
        symptoms.chain(self.chosen(cluster).into_iter().map(|it| self.faults[it].price)).sum()
    }

    /// A fault's gain only falls as others are chosen, so a stale gain is an upper bound.
    fn add_while_it_pays(&mut self, cluster: &Cluster, banned: Option<usize>) {
        let rank = |solver: &Self, fault: usize| {
            let gain = solver.gain(fault);
            (gain > LEAST_GAIN).then_some(((gain / LEAST_GAIN) as u64, Reverse(fault)))
        };
        let open = cluster.faults.iter().filter(|it| !self.is_chosen[**it] && Some(**it) != banned);
        let mut queue: BinaryHeap<_> = open.filter_map(|fault| rank(self, *fault)).collect();
        while let Some((_, Reverse(fault))) = queue.pop() {
            match rank(self, fault) {
                Some(fresh) if queue.peek().is_some_and(|next| *next > fresh) => queue.push(fresh),
                Some(_) => self.is_chosen[fault] = true,
                None => {}
            }
        }
    }

    /// Drops the faults that later ones have made needless.
    fn prune(&mut self, cluster: &Cluster) {
        for fault in self.chosen(cluster) {
            self.is_chosen[fault] = self.gain(fault) > LEAST_GAIN;
        }
    }

    /// Drops `fault`, or takes it in place of those that it overlaps. Then mends the rest, and keeps
    /// the result if it costs less.
    fn try_toggling(&mut self, cluster: &Cluster, fault: usize) -> bool {
        let (before, total) = (self.chosen(cluster), self.total(cluster));
        if self.is_chosen[fault] {
            self.is_chosen[fault] = false;
        } else {
            let symptoms = self.faults[fault].costs.iter().map(|(symptom, _)| *symptom);
            let overlapping: Vec<_> = symptoms.filter_map(|it| self.best(it, None).0).collect();
            overlapping.into_iter().for_each(|other| self.is_chosen[other] = false);
            self.is_chosen[fault] = true;
        }
        self.add_while_it_pays(cluster, Some(fault));
        self.prune(cluster);
        let is_better = self.total(cluster) < total - LEAST_GAIN;
        if !is_better {
            cluster.faults.iter().for_each(|fault| self.is_chosen[*fault] = false);
            before.into_iter().for_each(|fault| self.is_chosen[fault] = true);
        }
        is_better
    }

    /// A fault that was chosen early may stand in for several better ones, and several for one.
    fn improve(&mut self, cluster: &Cluster) -> bool {
        let mut faults = cluster.faults.clone();
        faults.sort_by_key(|fault| Reverse(self.faults[*fault].costs.len()));
        let (chosen, others): (Vec<_>, Vec<_>) =
            faults.into_iter().partition(|it| self.is_chosen[*it]);
        let mut has_improved = false;
        for fault in chosen.into_iter().take(MAX_TRIALS).chain(others.into_iter().take(MAX_TRIALS))
        {
            has_improved |= self.try_toggling(cluster, fault);
        }
        has_improved
    }

    fn solve(&mut self, cluster: &Cluster) {
        self.add_while_it_pays(cluster, None);
        self.prune(cluster);
        // For one symptom, the greedy choice is the best.
        for _ in (0..MAX_PASSES).filter(|_| cluster.symptoms.len() > 1) {
            if !self.improve(cluster) {
                break;
            }
        }
    }

    fn choice(&self, fault: usize, symptoms: Vec<usize>) -> Choice {
        let mut gains: BTreeMap<usize, Cost> = BTreeMap::new();
        for (symptom, _) in &self.faults[fault].costs {
            let without = self.best(*symptom, Some(fault)).1;
            for (rival, cost) in
                self.options[*symptom].iter().filter(|(it, _)| !self.is_chosen[*it])
            {
                *gains.entry(*rival).or_insert(-self.faults[*rival].price) +=
                    (without - cost).max(0.0);
            }
        }
        let gain = self.gain(fault);
        let mut rivals: Vec<_> =
            gains.into_iter().map(|(rival, own)| (rival, gain - own)).collect();
        rivals.sort_by(|a, b| a.1.total_cmp(&b.1));
        Choice { fault, symptoms, gain, rivals }
    }
}

/// `tolerances` has for each symptom what it costs unexplained, if it may stay so.
pub fn solve(faults: &[Candidate], tolerances: &[Option<Cost>]) -> Vec<Choice> {
    let mut solver = Solver::new(faults, tolerances);
    solver.clusters().iter().for_each(|cluster| solver.solve(cluster));
    let mut explained: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for symptom in 0..tolerances.len() {
        if let (Some(fault), _) = solver.best(symptom, None) {
            explained.entry(fault).or_default().push(symptom);
        }
    }
    explained.into_iter().map(|(fault, symptoms)| solver.choice(fault, symptoms)).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::strategy::ValueTree;
    use proptest::test_runner::TestRunner;

    use super::*;

    const SYMPTOMS: usize = 7;

    fn candidates() -> impl Strategy<Value = Vec<Candidate>> {
        let costs = prop::collection::btree_map(0..SYMPTOMS, 0.5..6.0, 1..SYMPTOMS);
        let candidate =
            (5.0..14.0, costs).prop_map(|(price, costs)| (price, Vec::from_iter(costs)));
        let all = prop::collection::vec(candidate, 1..10);
        all.prop_map(|all| {
            all.into_iter().map(|(price, costs)| Candidate { price, costs }).collect()
        })
    }

    fn total(faults: &[Candidate], tolerances: &[Option<Cost>], chosen: &[usize]) -> Cost {
        let cost = |(symptom, tolerance): (usize, &Option<Cost>)| {
            let can_explain =
                faults.iter().any(|it| it.costs.iter().any(|(own, _)| *own == symptom));
            let unexplained = tolerance.unwrap_or(if can_explain { Cost::INFINITY } else { 0.0 });
            let costs = chosen.iter().flat_map(|fault| &faults[*fault].costs);
            costs
                .filter(|(own, _)| *own == symptom)
                .map(|(_, cost)| *cost)
                .fold(unexplained, f64::min)
        };
        let prices = chosen.iter().map(|fault| faults[*fault].price);
        tolerances.iter().enumerate().map(cost).chain(prices).sum()
    }

    #[test]
    fn small_cases_cost_what_the_best_of_all_subsets_does() {
        const CASES: usize = 2000;
        let mut runner = TestRunner::deterministic();
        let tolerances = prop::collection::vec(prop::option::of(1.0..12.0), SYMPTOMS);
        let mut misses = 0;
        for _ in 0..CASES {
            let faults = candidates().new_tree(&mut runner).unwrap().current();
            let tolerances = tolerances.new_tree(&mut runner).unwrap().current();
            let subset =
                |bits: usize| Vec::from_iter((0..faults.len()).filter(|it| bits >> it & 1 == 1));
            let totals =
                (0..1 << faults.len()).map(|bits| total(&faults, &tolerances, &subset(bits)));
            let least = totals.fold(Cost::INFINITY, f64::min);
            let chosen: Vec<_> = solve(&faults, &tolerances).iter().map(|it| it.fault).collect();
            let excess = total(&faults, &tolerances, &chosen) - least;
            assert!(excess < 2.0, "{excess} above {least}");
            misses += usize::from(excess > 1e-4);
        }
        assert!(misses * 200 <= CASES, "{misses} were not the best");
    }

    #[test]
    fn a_rival_costs_what_it_would_in_the_chosen_ones_place() {
        let faults = [
            Candidate { price: 7.0, costs: vec![(0, 1.0), (1, 1.0)] },
            Candidate { price: 8.0, costs: vec![(0, 1.0), (1, 1.5)] },
        ];
        let [choice] = &solve(&faults, &[Some(6.0); 2])[..] else { panic!() };
        assert_eq!((choice.fault, choice.gain, &choice.rivals[..]), (0, 3.0, &[(1, 1.5)][..]));
    }
}
