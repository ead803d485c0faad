//! A front end's program, linked with the modelled library.

use crate::code::{Code, CodeId};
use crate::library::{self, Image, Linked};
use crate::wait::reversal::Reversal;
use crate::{Notes, Options, Residue, Vocabulary};
use bytecode::{Assist, Frontend, FunctionId, Global, Summary, Treatment};
use graph::Address;
use optimize::{Known, Optimizer, backoff};
use source::Site;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

/// What a call of a symbol runs.
enum Body {
    User(Box<Code>),
    Library(Linked),
    Missing,
}

/// The functions of a program, as far as they have been linked. Clones share them.
#[derive(Clone)]
pub(crate) struct Bodies {
    optimizer: Arc<Optimizer>,
    /// By [`FunctionId`], each linked at its first call.
    linked: Arc<[OnceLock<Body>]>,
    image: Arc<OnceLock<Image>>,
    /// See [`Program::with_all_sites`].
    with_all_sites: Arc<OnceLock<Bodies>>,
    /// The functions with no body. Rust has few of them among many thousands.
    externals: Arc<[FunctionId]>,
    has_setjmp: bool,
    has_kernel_primitives: bool,
    has_assembly: bool,
    has_c_exceptions: bool,
}

impl Bodies {
    pub fn new(
        frontend: &dyn Frontend,
        keeps_inlined_calls: bool,
        keeps_dependencies: bool,
    ) -> Self {
        let mut optimizer = Optimizer::with_globals(frontend.globals());
        if keeps_inlined_calls {
            optimizer.keep_inlined_calls();
        }
        if keeps_dependencies {
            optimizer.keep_dependencies();
        }
        let symbols = frontend.symbols();
        let externals = (0..).map(FunctionId).zip(symbols).filter(|it| !it.1.defined);
        Self {
            optimizer: Arc::new(optimizer),
            linked: symbols.iter().map(|_| OnceLock::new()).collect(),
            image: Arc::default(),
            with_all_sites: Arc::default(),
            externals: externals.map(|it| it.0).collect(),
            has_setjmp: symbols.iter().any(|it| library::is_setjmp(&it.name)),
            has_kernel_primitives: symbols.iter().any(|it| library::kernel::is_primitive(&it.name)),
            has_assembly: symbols.iter().any(|it| it.name == Assist::Edge.name()),
            has_c_exceptions: symbols.iter().any(|it| it.name == "__gcc_personality_v0"),
        }
    }
}

/// A program, ready to run. All workers share one.
pub struct Program {
    pub(crate) frontend: Arc<dyn Frontend>,
    options: Options,
    /// The program is compiled with its standard library, as Rust and C++ are.
    pub(crate) has_library: bool,
    bodies: Bodies,
    notes: Mutex<Notes>,
    /// The futex that each queue belongs to.
    futexes: Mutex<BTreeMap<Address, u64>>,
    parcels: Mutex<library::Parcels>,
    has_panicked: AtomicBool,
}

impl Program {
    /// Links a front end's program.
    pub fn new(frontend: Arc<dyn Frontend>, options: Options) -> Self {
        let shared = options.shared_code.as_ref().and_then(|it| it.bodies(&frontend, &options));
        let bodies =
            shared.unwrap_or_else(|| Bodies::new(&*frontend, false, options.tracks_dependencies));
        Self::with_bodies(frontend, options, bodies)
    }

    fn with_bodies(frontend: Arc<dyn Frontend>, options: Options, bodies: Bodies) -> Self {
        let (notes, futexes, parcels, has_panicked) = Default::default();
        let has_library = frontend.debug_info().is_some();
        Self { frontend, options, has_library, bodies, notes, futexes, parcels, has_panicked }
    }

    /// Whether some of its C was built with `-fexceptions`.
    pub(crate) fn has_c_exceptions(&self) -> bool {
        self.bodies.has_c_exceptions
    }

    /// The names of the functions that have no body.
    pub(crate) fn externals(&self) -> impl Iterator<Item = &str> {
        let symbols = self.frontend.symbols();
        self.bodies.externals.iter().map(|id| symbols[id.0 as usize].name.as_str())
    }

    /// The same program, whose sites tell all the calls that an instruction is in.
    pub(crate) fn with_all_sites(&self) -> Self {
        let new = || Bodies::new(&*self.frontend, true, self.options.tracks_dependencies);
        let bodies = self.bodies.with_all_sites.get_or_init(new).clone();
        Self::with_bodies(self.frontend.clone(), self.options.clone(), bodies)
    }

    /// The front end's sites that a site of the optimised code stands for, innermost first.
    pub(crate) fn unfold(&self, site: Site) -> Vec<Site> {
        self.bodies.optimizer.unfold(site)
    }

    fn lower(&self, id: FunctionId) -> bytecode::Function {
        let Options { tracks_dependencies, vocabulary, .. } = self.options;
        let mut function = self.lower_with_sites(id);
        if self.bodies.has_assembly {
            library::settle_assists(&mut function, self.frontend.symbols(), vocabulary);
        }
        if self.bodies.has_kernel_primitives || vocabulary == Vocabulary::Kernel {
            library::kernel::settle_orders(&mut function, self.frontend.symbols(), vocabulary);
        }
        if tracks_dependencies {
            optimize::put_phis_under_conditions(&mut function);
        }
        function
    }

    fn lower_with_sites(&self, id: FunctionId) -> bytecode::Function {
        let summary = (!self.options.no_summaries).then(|| self.frontend.summarise(id));
        let shows_all = self.bodies.optimizer.keeps_inlined_calls();
        let Some(debug_info) = self.frontend.debug_info().filter(|_| shows_all) else {
            return summary.flatten().unwrap_or_else(|| self.frontend.lower(id));
        };
        let mut function = summary.flatten().unwrap_or_else(|| debug_info.lower_with_sites(id));
        // What stands in for a function has no lines, but goes by that function's name.
        let whole = debug_info.site_of(id).unwrap_or(Site::NONE);
        for block in &mut function.blocks {
            let sites = block.body.iter_mut().map(|it| &mut it.site).chain([&mut block.site]);
            sites.filter(|site| **site == Site::NONE).for_each(|site| *site = whole);
        }
        function
    }

    /// The options that it was linked with.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// The front end's globals and the library's, in rising order of address. Externals that the
    /// library defines are no longer `External`; an access to any other is unsupported.
    pub fn globals(&self) -> &[Global] {
        self.image().globals.as_deref().unwrap_or(self.frontend.globals())
    }

    /// Whether an execution with less synchronisation has each error of one with more. It has not with
    /// hazard pointers, which guard nothing once a retire happens before them.
    pub fn may_synchronise_less(&self) -> bool {
        !self.externals().any(|name| name == "__VERIFIER_hazptr_alloc")
    }

    /// See [`Frontend::is_never_cleared`].
    pub fn is_never_cleared(&self, global: Address) -> bool {
        self.frontend.is_never_cleared(global)
    }

    /// The mutexes that, in the stretches run so far, were both locked and unlocked within a wait
    /// and seen locked by a `trylock`. If there are any, the search has to be run again with them
    /// in [`Options::observed_locks`].
    pub fn observed_locks(&self) -> BTreeSet<Address> {
        let notes = self.notes();
        &notes.polled & &notes.tried
    }

    /// The locks that, in the stretches run so far, were taken and released within a wait.
    pub fn polled_locks(&self) -> BTreeSet<Address> {
        self.notes().polled.clone()
    }

    /// Whether a stretch run so far has asked for a choice that [`Options::counts_tries`] rules out.
    pub fn has_guessed(&self) -> bool {
        self.notes().has_guessed
    }

    /// Whether [`Options::packs_arguments`] has changed a stretch run so far.
    pub fn has_packed(&self) -> bool {
        self.notes().has_packed
    }

    /// The reversals in the stretches run so far. A search shows something only if they are all in
    /// [`Options::reversals`]. `None` if it cannot show anything.
    pub fn reversals(&self) -> Option<BTreeSet<Reversal>> {
        let notes = self.notes();
        (!notes.has_clash).then(|| notes.reversals.clone())
    }

    /// Whether [`Options::overlooks_hazards`] has made a wait in the stretches run so far. `None` if
    /// such a wait may hide an error.
    pub fn overlooked_hazards(&self) -> Option<bool> {
        let notes = self.notes();
        let has = notes.has_overlooked_hazards;
        (!has || !notes.has_fence_amid_hazards).then_some(has)
    }

    /// Whether [`Options::meets_deadlines`] would change a stretch run so far.
    pub fn has_deadline(&self) -> bool {
        self.notes().has_deadline
    }

    /// Those of [`Options::residues`] that the stretches run so far could tell.
    pub fn residues(&self) -> BTreeSet<Residue> {
        self.notes().residues.that_matter()
    }

    /// The waits that take a lock for which some attempt does not wait. That may fail on a stale view
    /// of an iteration which was left out, so they belong in [`Options::kept_loops`].
    pub fn loops_seen_by_attempts(&self) -> Vec<Site> {
        let notes = self.notes();
        notes.polls.iter().filter(|it| notes.attempted.contains(&it.0)).map(|it| it.1).collect()
    }

    /// A site in the function's own text, by which a report can name it. [`Site::NONE`] if it has
    /// no body or no source.
    pub fn entry_site(&self, id: FunctionId) -> Site {
        if !self.frontend.symbols().get(id.0 as usize).is_some_and(|it| it.defined) {
            return Site::NONE;
        }
        // The optimised body may begin with the lines of an inlined callee.
        let function = self.lower(id);
        let blocks = function.blocks.iter();
        let mut sites = blocks.flat_map(|it| it.body.iter().map(|it| it.site).chain([it.site]));
        sites.find(|&site| site != Site::NONE).unwrap_or(Site::NONE)
    }

    /// Whether a stretch run so far has ended in [`Action::Panicked`](crate::Action::Panicked).
    #[inline]
    pub fn has_panicked(&self) -> bool {
        self.has_panicked.load(Relaxed)
    }

    pub(crate) fn note_panic(&self) {
        self.has_panicked.store(true, Relaxed);
    }

    /// All that the stretches run so far have shown.
    pub fn noted(&self) -> Notes {
        let script = &self.options.script;
        let (habits, has_thread_state) = (script.habits(), script.has(crate::Habit::ThreadState));
        Notes { habits, has_thread_state, ..self.notes().clone() }
    }

    /// Takes in what the same program has shown in another process.
    pub fn recall(&self, notes: Notes) {
        self.options.script.add_habits(notes.habits);
        if notes.has_thread_state {
            self.options.script.add_habits(crate::Habit::ThreadState as u8);
        }
        self.notes().absorb(notes);
    }

    pub(crate) fn notes(&self) -> MutexGuard<'_, Notes> {
        self.notes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn futexes(&self) -> MutexGuard<'_, BTreeMap<Address, u64>> {
        self.futexes.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn parcels(&self) -> MutexGuard<'_, library::Parcels> {
        self.parcels.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn image(&self) -> &Image {
        self.bodies.image.get_or_init(|| Image::of(&*self.frontend))
    }

    /// What a call of a function runs; `None` if the program has no such function.
    #[inline]
    pub(crate) fn callee(&self, id: FunctionId) -> Option<Resolved<'_>> {
        Some(match self.bodies.linked.get(id.0 as usize)?.get_or_init(|| self.link(id)) {
            Body::User(code) => Resolved::Code(code),
            Body::Library(Linked::Code(code)) => Resolved::Code(code),
            Body::Library(Linked::Native(name, native)) => Resolved::Native(name, *native),
            Body::Missing => Resolved::Missing(&self.frontend.symbols()[id.0 as usize].name),
        })
    }

    /// The code of a frame.
    pub(crate) fn code(&self, id: CodeId) -> &Code {
        match id {
            CodeId::Library(routine) => routine.code(),
            CodeId::User(function) => match self.callee(function) {
                Some(Resolved::Code(code)) => code,
                _ => unreachable!("only a function with a body has frames"),
            },
        }
    }

    #[cold]
    fn link(&self, id: FunctionId) -> Body {
        let symbols = self.frontend.symbols();
        let symbol = &symbols[id.0 as usize];
        if !symbol.defined {
            return library::link(&symbol.name).map_or(Body::Missing, Body::Library);
        }
        let (optimizer, resolve) = (&self.bodies.optimizer, &|id| self.known(id));
        let treatment = self.treatment(id);
        let function = if self.bodies.has_setjmp && matches!(self.as_written(id), Known::Opaque) {
            self.lower(id)
        } else if treatment != Treatment::Full
            && let Known::Body(function) = self.as_written(id)
        {
            match treatment {
                Treatment::Finished => optimizer.polish(id, function, resolve),
                _ => optimizer.finish(id, function, resolve),
            }
        } else {
            optimizer.optimize(id, resolve)
        };
        Body::User(Box::new(Code::user(id, function, symbols)))
    }

    /// What stands for a precompiled function has not been optimised, and may be short.
    fn treatment(&self, id: FunctionId) -> Treatment {
        let is_summarised = || !self.options.no_summaries && self.frontend.summarise(id).is_some();
        match self.frontend.treatment(id) {
            Treatment::Finished if is_summarised() => Treatment::Full,
            treatment => treatment,
        }
    }

    /// What the optimiser is told of a function. It must leave alone one that calls `setjmp`.
    fn known(&self, id: FunctionId) -> Known {
        if self.treatment(id) != Treatment::Full {
            return Known::Opaque;
        }
        let mut known = self.as_written(id);
        let routines = || {
            let [ask, advance, restart] =
                [Summary::GivesUp, Summary::BackOff, Summary::RestartBackOff]
                    .map(|it| self.frontend.routine(it));
            Some(backoff::Routines { ask: ask?, advance: advance?, restart: restart? })
        };
        if let (Known::Body(function), Some(routines)) = (&mut known, routines())
            && !self.options.no_summaries
        {
            let routines = (!self.options.counts_tries).then_some(routines);
            backoff::remove(function, &|id| self.as_written(id), routines);
        }
        known
    }

    fn as_written(&self, id: FunctionId) -> Known {
        let symbols = self.frontend.symbols();
        match symbols.get(id.0 as usize) {
            Some(symbol) if symbol.defined => {
                let mut function = self.lower(id);
                if self.bodies.has_setjmp && library::calls_setjmp(&function, symbols) {
                    return Known::Opaque;
                }
                library::adapt(&mut function, symbols);
                Known::Body(function)
            }
            Some(symbol) if library::is_inert(&symbol.name) => Known::Inert,
            _ => Known::Opaque,
        }
    }
}

/// What a call runs.
pub(crate) enum Resolved<'a> {
    Code(&'a Code),
    Native(&'static str, library::Native),
    /// An external function that the library lacks.
    Missing(&'a str),
}
