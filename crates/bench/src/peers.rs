//! The tools beside which weakmem is measured. The user builds them, and says where they are.

use anyhow::{Context, Result};
use clap::Args;
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Peer {
    Axe,
    Coatcheck,
    Genmc,
    Herd7,
    Litmus7,
    Loom,
    Memalloy,
    Memorax,
    Spin,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Peers")]
pub struct Peers {
    /// Axe
    #[arg(long, global = true, value_name = "PATH")]
    axe: Option<PathBuf>,
    /// COATCheck's `pipecheck`
    #[arg(long, global = true, value_name = "PATH")]
    coatcheck: Option<PathBuf>,
    /// GenMC [default: from PATH]
    #[arg(long, global = true, value_name = "PATH")]
    genmc: Option<PathBuf>,
    /// herd7
    #[arg(long, global = true, value_name = "PATH")]
    herd7: Option<PathBuf>,
    /// litmus7 [default: from PATH]
    #[arg(long, global = true, value_name = "PATH")]
    litmus7: Option<PathBuf>,
    /// The library folder of litmus7, if that is not installed
    #[arg(long, global = true, value_name = "FOLDER")]
    pub libdir: Option<PathBuf>,
    /// A release build of benchmarks/loom/main.rs with `--cfg loom`
    #[arg(long, global = true, value_name = "PATH")]
    loom: Option<PathBuf>,
    /// A built checkout of Memalloy
    #[arg(long, global = true, value_name = "FOLDER")]
    memalloy: Option<PathBuf>,
    /// Memorax, with Dual TSO
    #[arg(long, global = true, value_name = "PATH")]
    memorax: Option<PathBuf>,
    /// SPIN [default: from PATH]
    #[arg(long, global = true, value_name = "PATH")]
    spin: Option<PathBuf>,
}

impl Peer {
    /// Its option, and the name of its program.
    fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl Peers {
    /// Its absolute path, if it was named or is looked for on `PATH` and found.
    pub fn find(&self, peer: Peer) -> Result<Option<PathBuf>> {
        let (named, is_on_path) = match peer {
            Peer::Axe => (&self.axe, false),
            Peer::Coatcheck => (&self.coatcheck, false),
            Peer::Genmc => (&self.genmc, true),
            Peer::Herd7 => (&self.herd7, false),
            Peer::Litmus7 => (&self.litmus7, true),
            Peer::Loom => (&self.loom, false),
            Peer::Memalloy => (&self.memalloy, false),
            Peer::Memorax => (&self.memorax, false),
            Peer::Spin => (&self.spin, true),
        };
        if let Some(path) = named {
            let absolute = path.canonicalize();
            return absolute.map(Some).with_context(|| format!("there is no {}", path.display()));
        }
        let folders = std::env::var_os("PATH").filter(|_| is_on_path).unwrap_or_default();
        let mut files = std::env::split_paths(&folders).map(|it| it.join(peer.name()));
        Ok(files.find(|it| it.is_absolute() && it.is_file()))
    }

    pub fn need(&self, peer: Peer) -> Result<PathBuf> {
        self.find(peer)?.with_context(|| format!("name the peer with --{}", peer.name()))
    }
}
