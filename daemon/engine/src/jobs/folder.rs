//! A job's files: what it was asked, its attachments, its lock and its output.

use std::fs::File;
use std::io;
use std::path::PathBuf;

use yuan_shared::attachment::Attachment;
use yuan_shared::{Home, Result, files};

use crate::stored::{JOB_FORMAT, StoredJob};

#[derive(Clone)]
pub struct Folder(PathBuf);

impl Folder {
    pub fn of(home: &Home, id: &str) -> Result<Self> {
        Ok(Self(home.jobs()?.join(id)))
    }

    fn input(&self, name: &str) -> PathBuf {
        self.0.join("input").join(name)
    }

    fn job_file(&self) -> PathBuf {
        self.input("order.json")
    }

    pub fn output(&self) -> PathBuf {
        self.0.join("output")
    }

    pub fn try_lock(&self) -> Result<Option<File>> {
        files::try_lock(&self.0.join("lock"))
    }

    pub fn is_locked(&self) -> bool {
        files::is_locked(&self.0.join("lock"))
    }

    pub fn create(&self, job: &StoredJob, attachments: &[Attachment]) -> Result<()> {
        for (number, attachment) in attachments.iter().enumerate() {
            let path = self.input(&number.to_string());
            let mut file = files::open_private(&path)?;
            io::copy(&mut attachment.reader(), &mut file)
                .and_then(|_| file.sync_all())
                .map_err(|cause| files::unavailable(&path, cause))?;
        }
        files::write_json_as(&self.job_file(), JOB_FORMAT, job)
    }

    pub fn job(&self) -> Result<StoredJob> {
        let path = self.job_file();
        let bytes = files::read(&path)?.ok_or_else(|| files::damaged(&path, "it is missing"))?;
        files::parse_json_up_to(&path, JOB_FORMAT, &bytes)
    }

    pub fn attachments(&self, job: &StoredJob) -> Result<Vec<Attachment>> {
        let open = |number: usize| {
            let path = self.input(&number.to_string());
            File::open(&path)
                .and_then(Attachment::new)
                .map_err(|cause| files::damaged(&path, cause))
        };
        (0..job.attachments).map(open).collect()
    }

    /// A job without its input has ended, whatever the list of jobs says.
    pub fn has_input(&self) -> bool {
        self.job_file().try_exists().unwrap_or(true)
    }

    /// What a job was asked may hold passwords, so it goes as soon as the job is over.
    pub fn remove_input(&self) -> Result<()> {
        files::remove(&self.0.join("input"))
    }

    pub fn remove(&self) -> Result<()> {
        files::remove(&self.0)
    }
}
