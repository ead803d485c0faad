//! What weakmem has written, and reads again.

use crate::{Read, file, may_leave, skip, text};
use cluster::{Checkpoint, Digest, Folder, Identity};
use report::saved::{Format, Run};
use sha2::{Digest as _, Sha256};
use source::{Diagnostic, FileKind};
use std::sync::Arc;
use std::time::Duration;
use weakmem::command::plan::Plan;

/// Checks a proof against the program of the stored ones.
pub fn certificate(bytes: &[u8]) -> Read {
    let text = text(FileKind::Certificate, bytes)?;
    let proof = serde_json::from_str(&text).map_err(|it| Diagnostic::new(it.to_string()))?;
    let flags =
        include_str!("../../../examples/flags.rmm").replace("AGAIN: write", "AGAIN: locked write");
    let mut program = rmm::Program::parse("flags.rmm", flags.into())?;
    certificate::check(&mut program, &proof).map(drop).map_err(Diagnostic::new)
}

pub fn saved(bytes: &[u8]) -> Read {
    if bytes.starts_with(b"weakmem ") { stored(bytes) } else { witness(bytes) }
}

/// Writes a saved witness in every format.
fn witness(bytes: &[u8]) -> Read {
    let text = text(FileKind::Report, bytes)?;
    if may_leave(&text) && !text.contains("\"saved\"") {
        return skip();
    }
    let run = Run::parse(&text).map_err(Diagnostic::new)?;
    drop((run.text(), run.json()));
    for (_, format) in Format::ENDINGS {
        run.written(format).iter().for_each(|it| _ = format.recognises(it));
    }
    Ok(())
}

/// Opens a file of a long run. Its hash is put right first, or nothing would get past that.
fn stored(bytes: &[u8]) -> Read {
    let [head, _, body] = Vec::from_iter(bytes.splitn(3, |&it| it == b'\n'))[..] else {
        return skip();
    };
    let bytes = &[head, format!("\n{:x}\n", Sha256::digest(body)).as_bytes(), body].concat();
    if head.starts_with(b"weakmem checkpoint") {
        let (model, options) = Default::default();
        let identity = Identity { program: Digest::of(&0), model, options };
        let path = file("input.checkpoint", bytes);
        return Checkpoint::open(&path, &identity, Duration::MAX, Arc::new(drop)).map(drop);
    }
    let (folder, unit) = Folder::around(&file("units/0-0.unit", bytes))?;
    if head.starts_with(b"weakmem plan") {
        file("weakmem.plan", bytes);
        return folder.plan::<Plan>().map(drop);
    }
    folder.assignment(unit).map(drop)
}
