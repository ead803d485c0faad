//! The part of NVIDIA's driver API that a run needs, loaded when it is first needed.
//!
//! All of the crate's `unsafe` is here. The types keep the API's rules: a [`Session`] has the context
//! current and stays on its thread, and what it hands out borrows it and is freed when dropped.

use libloading::Library;
use source::Diagnostic;
use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
use std::marker::PhantomData;
use std::ptr::{from_mut, null, null_mut};

const LIBRARY: &str = "libcuda.so.1";

/// `CUresult`
type Status = c_int;
/// `CUcontext`, `CUmodule`, `CUfunction` or `CUstream`.
type Handle = *mut c_void;
type Called<T> = Result<T, String>;

const MULTIPROCESSOR_COUNT: c_int = 16;
const COMPUTE_CAPABILITY_MAJOR: c_int = 75;
const JIT_ERROR_LOG_BUFFER: c_int = 5;
const JIT_ERROR_LOG_BUFFER_SIZE_BYTES: c_int = 6;

/// Declares the functions, each with the symbol and the parameters that `cuda.h` gives it.
macro_rules! api {
    ($($name:ident($($parameter:ty),*);)*) => {
        #[allow(non_snake_case, reason = "they are the driver's names")]
        struct Api {
            $($name: unsafe extern "C" fn($($parameter),*) -> Status,)*
        }

        impl Api {
            fn find(library: &'static Library) -> Result<Api, libloading::Error> {
                // SAFETY: each type is that of the symbol in `cuda.h`, and the library stays loaded.
                unsafe { Ok(Api { $($name: *library.get(stringify!($name).as_bytes())?,)* }) }
            }
        }
    };
}

api! {
    cuInit(c_uint);
    cuGetErrorName(Status, *mut *const c_char);
    cuDeviceGetCount(*mut c_int);
    cuDeviceGet(*mut c_int, c_int);
    cuDeviceGetName(*mut c_char, c_int, c_int);
    cuDeviceGetAttribute(*mut c_int, c_int, c_int);
    cuDevicePrimaryCtxRetain(*mut Handle, c_int);
    cuDevicePrimaryCtxRelease_v2(c_int);
    cuCtxSetCurrent(Handle);
    cuCtxSynchronize();
    cuModuleLoadDataEx(*mut Handle, *const c_void, c_uint, *mut c_int, *mut *mut c_void);
    cuModuleGetFunction(*mut Handle, Handle, *const c_char);
    cuModuleUnload(Handle);
    cuOccupancyMaxActiveBlocksPerMultiprocessor(*mut c_int, Handle, c_int, usize);
    cuMemAlloc_v2(*mut u64, usize);
    cuMemFree_v2(u64);
    cuMemcpyHtoD_v2(u64, *const c_void, usize);
    cuMemcpyDtoH_v2(*mut c_void, u64, usize);
    cuLaunchKernel(
        Handle, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Handle, *mut *mut c_void,
        *mut *mut c_void
    );
}

/// Calls a function, and names it if it fails.
macro_rules! call {
    ($api:expr, $name:ident($($argument:expr),*)) => {
        $api.check(stringify!($name), ($api.$name)($($argument),*))
    };
}

impl Api {
    fn check(&self, function: &str, status: Status) -> Called<()> {
        if status == 0 {
            return Ok(());
        }
        let mut name = null();
        // SAFETY: the driver writes either null or a pointer to a static C string.
        let name = unsafe {
            (self.cuGetErrorName)(status, &mut name);
            (!name.is_null()).then(|| CStr::from_ptr(name).to_string_lossy())
        };
        Err(format!("{function} failed with {}", name.unwrap_or(format!("error {status}").into())))
    }

    fn attribute(&self, device: c_int, attribute: c_int) -> Called<c_int> {
        let mut value = 0;
        // SAFETY: it writes one `int`.
        unsafe { call!(self, cuDeviceGetAttribute(&mut value, attribute, device)) }.map(|()| value)
    }
}

fn until_nul(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&it| it == 0).next().unwrap_or(bytes)).trim().into()
}

/// The first GPU that the driver shows, which `CUDA_VISIBLE_DEVICES` chooses.
pub struct Gpu {
    api: Api,
    device: c_int,
    /// The address of its primary context, which is retained. Any thread may use a context.
    context: usize,
    pub(super) name: String,
    pub(super) multiprocessors: usize,
}

impl Gpu {
    /// # Errors
    /// There is no driver or no GPU, or the GPU is older than the memory model of PTX.
    pub fn find() -> Result<Gpu, Diagnostic> {
        let absent = |cause| Diagnostic::new(format!("no NVIDIA GPU was found: {cause}"));
        // SAFETY: loading runs the driver's initialisers, as it does in any program that uses CUDA.
        let library = unsafe { Library::new(LIBRARY) };
        // The driver starts threads, so it is never unloaded.
        let api = library.and_then(|it| Api::find(Box::leak(Box::new(it))));
        let api = api.map_err(|error| absent(format!("its driver cannot be loaded ({error})")))?;
        let mut count = 0;
        // SAFETY: the second call writes one `int`.
        unsafe { call!(api, cuInit(0)).and_then(|()| call!(api, cuDeviceGetCount(&mut count))) }
            .map_err(absent)?;
        if count < 1 {
            return Err(absent("the driver has no device".into()));
        }
        Gpu::open(api).map_err(|cause| Diagnostic::new(format!("cannot use the GPU: {cause}")))
    }

    /// As the driver gives it.
    pub fn name(&self) -> &str {
        &self.name
    }

    fn open(api: Api) -> Called<Gpu> {
        let (mut device, mut name, mut context) = (0, [0u8; 256], null_mut());
        // SAFETY: they write one `int`, and fewer bytes than `name` has.
        unsafe {
            call!(api, cuDeviceGet(&mut device, 0))?;
            call!(api, cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as c_int - 1, device))?;
        }
        let name = until_nul(&name);
        if api.attribute(device, COMPUTE_CAPABILITY_MAJOR)? < 7 {
            return Err(format!("{name} is older than compute capability 7.0"));
        }
        let multiprocessors = api.attribute(device, MULTIPROCESSOR_COUNT)?.max(1) as usize;
        // SAFETY: it writes one handle.
        unsafe { call!(api, cuDevicePrimaryCtxRetain(&mut context, device)) }?;
        Ok(Gpu { api, device, context: context.expose_provenance(), name, multiprocessors })
    }

    pub(super) fn enter(&self) -> Called<Session<'_>> {
        let context = std::ptr::with_exposed_provenance_mut(self.context);
        // SAFETY: the context is retained until `self` is dropped.
        unsafe { call!(self.api, cuCtxSetCurrent(context)) }?;
        Ok(Session { api: &self.api, on_one_thread: PhantomData })
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // SAFETY: it was retained once, and every session has ended, since each borrows `self`.
        unsafe { (self.api.cuDevicePrimaryCtxRelease_v2)(self.device) };
    }
}

/// The context, while it is current on this thread.
pub(super) struct Session<'a> {
    api: &'a Api,
    on_one_thread: PhantomData<Handle>,
}

impl Session<'_> {
    /// Has the driver assemble a module, and finds a kernel in it.
    pub fn load(&self, ptx: &str, entry: &str) -> Called<Function<'_>> {
        let [ptx, entry] = [ptx, entry].map(|it| CString::new(it).map_err(|it| it.to_string()));
        let (ptx, entry, mut module, mut log) = (ptx?, entry?, null_mut(), [0u8; 4096]);
        let mut options = [JIT_ERROR_LOG_BUFFER, JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
        // An option that is a number stands in the place of a pointer.
        let mut values = [log.as_mut_ptr().cast(), std::ptr::without_provenance_mut(log.len())];
        let (text, options, values) =
            (ptx.as_ptr().cast(), options.as_mut_ptr(), values.as_mut_ptr());
        // SAFETY: the text ends in a NUL, both arrays have two items, and the log has its stated size.
        unsafe { call!(self.api, cuModuleLoadDataEx(&mut module, text, 2, options, values)) }
            .map_err(|error| format!("{error}\n{}", until_nul(&log)).trim().to_owned())?;
        let mut function = Function { session: self, module, handle: null_mut() };
        // SAFETY: the module is loaded, the name ends in a NUL, and it writes one handle.
        unsafe {
            call!(self.api, cuModuleGetFunction(&mut function.handle, module, entry.as_ptr()))
        }?;
        Ok(function)
    }

    pub fn allocate(&self, bytes: usize) -> Called<Buffer<'_>> {
        let mut address = 0;
        // SAFETY: it writes one device address.
        unsafe { call!(self.api, cuMemAlloc_v2(&mut address, bytes)) }?;
        Ok(Buffer { session: self, address, words: bytes / 4 })
    }
}

/// A kernel, and the module that holds it.
pub(super) struct Function<'a> {
    session: &'a Session<'a>,
    module: Handle,
    handle: Handle,
}

impl Function<'_> {
    /// How many blocks of so many threads one multiprocessor holds at once.
    pub fn resident_blocks(&self, threads: usize) -> Called<usize> {
        let (api, handle, mut blocks) = (self.session.api, self.handle, 0);
        // SAFETY: the module is loaded, and it writes one `int`.
        unsafe {
            call!(
                api,
                cuOccupancyMaxActiveBlocksPerMultiprocessor(
                    &mut blocks,
                    handle,
                    threads as c_int,
                    0
                )
            )
        }?;
        Ok(blocks.max(0) as usize)
    }

    /// Launches it with the parameters of `runtime/kernel.ptx`, and waits for its end.
    pub fn run(
        &self,
        blocks: usize,
        threads: usize,
        buffers: [&Buffer; 2],
        words: &[u32; 8],
    ) -> Called<()> {
        let (mut addresses, mut words) = (buffers.map(|it| it.address), *words);
        let wide = addresses.iter_mut().map(|it| from_mut(it).cast::<c_void>());
        let mut all = Vec::from_iter(wide.chain(words.iter_mut().map(|it| from_mut(it).cast())));
        let (api, [blocks, threads]) = (self.session.api, [blocks, threads].map(|it| it as c_uint));
        let (handle, all, none) = (self.handle, all.as_mut_ptr(), null_mut());
        // SAFETY: there is a pointer to a value of the right size for each parameter of the only kernel
        // that the crate loads, and the driver copies them during the call. The kernel is given no
        // memory of the host.
        unsafe {
            call!(
                api,
                cuLaunchKernel(handle, blocks, 1, 1, threads, 1, 1, 0, none, all, null_mut())
            )?;
            call!(api, cuCtxSynchronize())
        }
    }
}

impl Drop for Function<'_> {
    fn drop(&mut self) {
        // SAFETY: only `self` knows the module, and each launch was waited for.
        unsafe { (self.session.api.cuModuleUnload)(self.module) };
    }
}

/// Memory of the GPU. Copies and launches are all on the default stream, and so in order.
pub(super) struct Buffer<'a> {
    session: &'a Session<'a>,
    address: u64,
    words: usize,
}

impl Buffer<'_> {
    /// Sets its first words.
    pub fn write(&self, words: &[u32]) -> Called<()> {
        assert!(words.len() <= self.words, "a launch fits in its arena");
        let (from, bytes) = (words.as_ptr().cast(), size_of_val(words));
        // SAFETY: both sides have so many bytes. The driver has copied pageable memory when it returns.
        unsafe { call!(self.session.api, cuMemcpyHtoD_v2(self.address, from, bytes)) }
    }

    pub fn read(&self, first: usize, words: &mut [u32]) -> Called<()> {
        assert!(first + words.len() <= self.words, "a launch fits in its arena");
        let (from, bytes) = (self.address + 4 * first as u64, size_of_val(words));
        // SAFETY: both sides have so many bytes, and the copy has ended when the driver returns.
        unsafe { call!(self.session.api, cuMemcpyDtoH_v2(words.as_mut_ptr().cast(), from, bytes)) }
    }
}

impl Drop for Buffer<'_> {
    fn drop(&mut self) {
        // SAFETY: only `self` knows the address, and each launch was waited for.
        unsafe { (self.session.api.cuMemFree_v2)(self.address) };
    }
}
