//! A program that is another one with some changes.

use crate::{
    Activation, DebugInfo, Frontend, Function, FunctionId, Global, Object, Part, Startup, Summary,
    Symbol, Target, Treatment, TypeId, Typed, Volatile,
};
use graph::Address;
use source::{Location, Site};

/// Says how a program differs from the one below it. That makes it a [`Frontend`], which passes all
/// other questions on.
pub trait Layer: Send + Sync {
    /// The program that it changes.
    fn below(&self) -> &dyn Frontend;

    /// The body of a function, given those of the program below.
    fn body(&self, function: FunctionId, lower: &dyn Fn(FunctionId) -> Function) -> Function;

    /// What becomes of a [summary](Frontend::summarise).
    fn summary(&self, summary: Function) -> Function {
        summary
    }

    /// The function below that one of its own is made from, if there is one.
    fn original(&self, function: FunctionId) -> Option<FunctionId> {
        Some(function)
    }

    /// Those of the program below, and then any that it adds.
    fn all_symbols(&self) -> &[Symbol] {
        self.below().symbols()
    }

    /// Those of the program below, and any that it adds.
    fn all_globals(&self) -> &[Global] {
        self.below().globals()
    }

    /// Where it starts.
    fn start(&self) -> &Startup {
        self.below().startup()
    }

    /// The name of the bytes at an offset in a global, if it has added that.
    fn own_name(&self, _global: Address, _offset: u64) -> Option<String> {
        None
    }

    /// See [`Frontend::note_atomic`].
    fn note(&self, site: Site) {
        self.below().note_atomic(site);
    }
}

impl<L: Layer> Frontend for L {
    fn target(&self) -> Target {
        self.below().target()
    }

    fn symbols(&self) -> &[Symbol] {
        self.all_symbols()
    }

    fn globals(&self) -> &[Global] {
        self.all_globals()
    }

    fn startup(&self) -> &Startup {
        self.start()
    }

    fn lower(&self, function: FunctionId) -> Function {
        self.body(function, &|it| self.below().lower(it))
    }

    fn summarise(&self, function: FunctionId) -> Option<Function> {
        Some(self.summary(self.below().summarise(self.original(function)?)?))
    }

    fn treatment(&self, function: FunctionId) -> Treatment {
        self.original(function).map_or(Treatment::Full, |it| self.below().treatment(it))
    }

    fn routine(&self, routine: Summary) -> Option<FunctionId> {
        self.below().routine(routine)
    }

    fn volatile(&self) -> Volatile {
        self.below().volatile()
    }

    fn is_volatile(&self, site: Site) -> bool {
        self.below().is_volatile(site)
    }

    fn locate(&self, site: Site) -> Option<Location> {
        self.below().locate(site)
    }

    fn name(&self, object: Object, offset: u64, size: u64) -> Option<String> {
        let own = if let Object::Global(it) = object { self.own_name(it, offset) } else { None };
        own.or_else(|| self.below().name(object, offset, size))
    }

    fn debug_info(&self) -> Option<&dyn DebugInfo> {
        self.below().debug_info().map(|_| self as &dyn DebugInfo)
    }

    fn is_never_cleared(&self, global: Address) -> bool {
        self.below().is_never_cleared(global)
    }

    fn is_library_state(&self, global: &Global) -> bool {
        self.below().is_library_state(global)
    }

    fn note_atomic(&self, site: Site) {
        self.note(site);
    }
}

fn debug(layer: &impl Layer) -> &dyn DebugInfo {
    layer.below().debug_info().expect("a layer has it only if the program below has")
}

impl<L: Layer> DebugInfo for L {
    fn lower_with_sites(&self, function: FunctionId) -> Function {
        self.body(function, &|it| debug(self).lower_with_sites(it))
    }

    fn site_of(&self, function: FunctionId) -> Option<Site> {
        debug(self).site_of(self.original(function)?)
    }

    fn activations(&self, site: Site) -> Vec<Activation> {
        debug(self).activations(site)
    }

    fn allocated(&self, stack: &[Site], size: u64) -> Option<Typed> {
        debug(self).allocated(stack, size)
    }

    fn pointed_to(&self, ty: TypeId, size: u64) -> Option<Typed> {
        debug(self).pointed_to(ty, size)
    }

    fn type_name(&self, ty: TypeId) -> String {
        debug(self).type_name(ty)
    }

    fn part(&self, object: Typed, offset: u64, size: u64) -> Option<Part> {
        let own = if let Typed::Global(it) = object { self.own_name(it, offset) } else { None };
        let own = own.map(|path| Part { path, ..Part::default() });
        own.or_else(|| debug(self).part(object, offset, size))
    }

    fn enumerator(&self, ty: TypeId, value: u128, size: u64) -> Option<String> {
        debug(self).enumerator(ty, value, size)
    }

    fn within_package<'f>(&self, file: &'f str) -> &'f str {
        debug(self).within_package(file)
    }

    fn readable(&self, symbol: &str) -> String {
        debug(self).readable(symbol)
    }
}
