//! One message of one program, and the program's way of writing.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::draft::Draft;
use super::header::Header;
use super::literal::Literal;
use super::template::Template;
use crate::model::fact::Claim;
use crate::model::source::Source;
use crate::model::topic::Topic;

/// What a matching line is.
#[derive(Clone, Copy)]
pub enum Meaning {
    Record(Topic),
    /// A further line of a record, which is nothing by itself.
    Addition,
    /// A line that gives context to a record that may follow, and is nothing by itself.
    Preamble,
    /// The start of a hex dump that only looks like a CQE.
    OtherDump,
    Facts(fn(&Draft) -> Vec<Claim>),
    /// A fact of a job's course. Unlike the others, it is passed on each time.
    Course(fn(&Draft) -> Option<Claim>),
    /// A word of the program. Beside a word of trouble, it makes a line one of its warnings.
    Vocabulary,
    /// A word that only the program's warnings and errors hold.
    Alert,
    /// A line below which another program repeats one of its warnings, with no prefix.
    Heading,
}

impl Meaning {
    pub fn is_of_net(self) -> bool {
        matches!(self, Self::Vocabulary | Self::Alert | Self::Heading)
    }

    pub fn is_of_process(self) -> bool {
        matches!(self, Self::Record(topic) if topic.is_of_process() && topic != Topic::Disconnected)
    }
}

/// A line's position in a record of several lines. It joins the newest record of its chain that
/// fits it and is at an earlier stage.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// A hash of the chain's name.
    pub chain: u64,
    pub stage: u8,
    /// Whether nothing can follow it.
    pub ends: bool,
    /// Whether it also joins a record at its own stage.
    pub repeats: bool,
}

/// Is given the fields of a match, and its line.
type Condition = fn(&Draft, &[u8]) -> bool;

pub struct Rule {
    pub meaning: Meaning,
    pub template: Template,
    /// What a match can start with. The prefilter looks for these.
    pub starts: Vec<Literal>,
    /// Whether those were given, and so may be narrower than the template.
    pub has_own_starts: bool,
    /// Other texts of its line, for the prefilter to look for.
    pub neighbours: Vec<Literal>,
    pub clauses: Vec<Template>,
    pub span: usize,
    pub quotes_span: bool,
    pub step: Option<Step>,
    pub takes_dump: bool,
    pub dumps_queue: bool,
    pub is_generic: bool,
    pub needs_mark: bool,
    /// Whether it is tried only on the lines that its dialect's net has caught.
    pub is_in_net: bool,
    pub is_warning: bool,
    /// Its facts depend on nothing in the match before the last such byte.
    pub varies_up_to: Option<u8>,
    pub condition: Option<Condition>,
    pub afterwards: fn(&mut Draft),
}

pub fn record(topic: Topic, template: &str) -> Rule {
    Rule::new(Meaning::Record(topic), template)
}

/// An error among the lines that the dialect's net catches. Its template may be of any length, lie
/// anywhere in the line, and costs other lines nothing. The first that fits counts.
pub fn error(topic: Topic, template: &str) -> Rule {
    Rule { is_in_net: true, ..record(topic, template) }
}

/// The same, for a message after which the program may go on.
pub fn warning(topic: Topic, template: &str) -> Rule {
    error(topic, template).as_warning()
}

/// The same, for a message that does no harm, or only repeats another.
pub fn harmless(template: &str) -> Rule {
    error(Topic::Notice, template)
}

pub fn addition(chain: &'static str, stage: u8, template: &str) -> Rule {
    Rule::new(Meaning::Addition, template).step(chain, stage)
}

pub fn preamble(chain: &'static str, stage: u8, template: &str) -> Rule {
    Rule::new(Meaning::Preamble, template).step(chain, stage)
}

pub fn facts(template: &str, claims: fn(&Draft) -> Vec<Claim>) -> Rule {
    Rule::new(Meaning::Facts(claims), template)
}

pub fn course(template: &str, claim: fn(&Draft) -> Option<Claim>) -> Rule {
    Rule::new(Meaning::Course(claim), template)
}

pub fn other_dump(template: &str) -> Rule {
    Rule::new(Meaning::OtherDump, template).dump()
}

fn templates<'a>(texts: &'a [&str]) -> impl Iterator<Item = Template> + 'a {
    texts.iter().map(|text| Template::new(text))
}

fn literals(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<Literal> {
    texts.into_iter().map(|text| Literal::new(text.as_ref().as_bytes())).collect()
}

impl Rule {
    fn new(meaning: Meaning, template: &str) -> Self {
        let template = Template::new(template);
        Self {
            meaning,
            starts: template.starts(),
            has_own_starts: false,
            template,
            neighbours: Vec::new(),
            clauses: Vec::new(),
            span: 0,
            quotes_span: false,
            step: None,
            takes_dump: false,
            dumps_queue: false,
            is_generic: false,
            needs_mark: false,
            is_in_net: false,
            is_warning: false,
            varies_up_to: None,
            condition: None,
            afterwards: |_| (),
        }
    }

    /// Whether a match of the template may start `text`. The prefilter does not tell digits apart.
    pub fn may_start(&self, text: &[u8]) -> bool {
        !self.has_own_starts || self.starts.iter().any(|start| start.begins(text))
    }

    /// Optional parts, each looked for from the start of the match on.
    pub fn with(mut self, clauses: &[&str]) -> Self {
        self.clauses.extend(templates(clauses));
        self
    }

    /// For a template that starts with a field, or whose literals are too short to look for.
    pub fn starting(self, starts: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { starts: literals(starts), has_own_starts: true, ..self }
    }

    /// For a template that is too short to look for: one of these is in its line.
    pub fn near(self, neighbours: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { neighbours: literals(neighbours), ..self }
    }

    /// The clauses may lie in this many further lines.
    pub fn spans(self, span: usize) -> Self {
        Self { span, ..self }
    }

    /// The same, where the first line says too little to be quoted alone.
    pub fn spans_quoted(self, span: usize) -> Self {
        Self { span, quotes_span: true, ..self }
    }

    pub fn step(self, chain: &'static str, stage: u8) -> Self {
        Self {
            step: Some(Step {
                chain: FxBuildHasher.hash_one(chain),
                stage,
                ends: false,
                repeats: false,
            }),
            ..self
        }
    }

    pub fn ends(self) -> Self {
        Self { step: self.step.map(|step| Step { ends: true, ..step }), ..self }
    }

    pub fn repeats(self) -> Self {
        Self { step: self.step.map(|step| Step { repeats: true, ..step }), ..self }
    }

    /// The hex dump of an mlx5 CQE may follow.
    pub fn dump(self) -> Self {
        Self { takes_dump: true, ..self }
    }

    /// The dump of a whole queue may follow, in which one CQE is the one that the line tells of.
    pub fn queue_dump(self) -> Self {
        Self { dumps_queue: true, ..self.dump() }
    }

    /// Any program may print it. It yields to other rules, and marks tell whose it is.
    pub fn generic(self) -> Self {
        Self { is_generic: true, ..self }
    }

    /// Others print these words too, so the line must carry a mark of the dialect.
    pub fn if_marked(self) -> Self {
        Self { needs_mark: true, ..self }
    }

    /// The program may go on after it, so it raises an alarm only if its job then fails.
    #[expect(clippy::wrong_self_convention, reason = "it reads as the other modifiers do")]
    pub fn as_warning(self) -> Self {
        Self { is_warning: true, ..self }
    }

    /// For a fact that every rank repeats with other numbers before the last `byte`.
    pub fn varying_up_to(self, byte: u8) -> Self {
        Self { varies_up_to: Some(byte), ..self }
    }

    /// Holds only if `condition` does.
    pub fn when(self, condition: Condition) -> Self {
        Self { condition: Some(condition), ..self }
    }

    /// Sets what the message implies and does not print.
    pub fn then(self, afterwards: fn(&mut Draft)) -> Self {
        Self { afterwards, ..self }
    }
}

/// How one program writes.
pub struct Dialect {
    pub source: Source,
    pub rules: Vec<Rule>,
    pub marks: &'static [&'static str],
    pub quiet: &'static [&'static str],
    pub headers: Vec<Header>,
    pub prefixes: Vec<Template>,
    pub clauses: Vec<Template>,
    pub boundary: Option<&'static str>,
}

impl Dialect {
    pub fn new(source: Source, rules: impl IntoIterator<Item = Rule>) -> Self {
        let rules = rules.into_iter().collect();
        Self {
            source,
            rules,
            marks: &[],
            quiet: &[],
            headers: Vec::new(),
            prefixes: Vec::new(),
            clauses: Vec::new(),
            boundary: None,
        }
    }

    /// Texts that show a line to be this program's.
    pub fn marks(self, marks: &'static [&'static str]) -> Self {
        Self { marks, ..self }
    }

    /// Texts of lines that may sound like failures and tell of none, or of none that is new.
    pub fn quiet(self, quiet: &'static [&'static str]) -> Self {
        Self { quiet, ..self }
    }

    /// What starts each of the program's lines, with its `{host}`, `{pid}` or `{rank}`. Where lines
    /// are glued together, the last before a message is where its line starts.
    pub fn headers(self, headers: &[&str]) -> Self {
        Self { headers: headers.iter().map(|text| Header::new(text)).collect(), ..self }
    }

    /// What else the program prints before a message.
    pub fn prefixes(self, prefixes: &[&str]) -> Self {
        Self { prefixes: templates(prefixes).collect(), ..self }
    }

    /// Clauses for the generic rules and the net, on this program's lines.
    pub fn with(self, clauses: &[&str]) -> Self {
        Self { clauses: templates(clauses).collect(), ..self }
    }

    /// The text at which a record that spans lines is over.
    pub fn boundary(self, boundary: &'static str) -> Self {
        Self { boundary: Some(boundary), ..self }
    }

    fn net(mut self, meaning: Meaning, words: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.rules
            .extend(words.into_iter().map(|word| Rule::new(meaning, word.as_ref()).generic()));
        self
    }

    /// The net catches every line with one of these words, which only warnings and errors hold.
    pub fn alerts(self, words: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.net(Meaning::Alert, words)
    }

    /// The net catches the line below one that ends in `heading`.
    pub fn alerts_below(self, heading: &str) -> Self {
        self.net(Meaning::Heading, [heading])
    }

    /// The net catches a line with one of these words if it also speaks of trouble.
    pub fn vocabulary(self, words: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.net(Meaning::Vocabulary, words)
    }

    /// The same as [`Self::vocabulary`], for a `word` that follows any PCI address.
    pub fn vocabulary_after_pci(mut self, word: &str) -> Self {
        let rule = Rule::new(Meaning::Vocabulary, &format!(":{{pci}}: {word}"));
        // The word alone is too short or too common.
        self.rules.push(rule.starting([format!(":{{x}}{{x}}.{{x}}: {word}")]).generic());
        self
    }
}
