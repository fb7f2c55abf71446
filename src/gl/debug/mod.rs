//! `KHR_debug`: a sentence for each error, the application's own messages and groups, and labels.

mod filter;
pub(crate) mod label;

use core::ffi::{c_char, c_void};

use filter::Filter;
pub(crate) use filter::Pattern;

use super::consts::*;
use super::enums::{Enum, enums};
use super::error::{Code, Error, Result, UNKNOWN_PARAMETER, invalid_enum, invalid_value, require};
use crate::mem::HeapVec;
use crate::platform::Platform;

/// With the NUL.
const MESSAGE_BYTES: usize = 1024;
const LOGGED_MESSAGES: usize = 64;
/// With the default group.
const GROUP_DEPTH: usize = 64;

enums! {
    pub(crate) enum Source: "the debug source is unknown" {
        Api = DEBUG_SOURCE_API, WindowSystem = DEBUG_SOURCE_WINDOW_SYSTEM, Compiler = DEBUG_SOURCE_SHADER_COMPILER,
        ThirdParty = DEBUG_SOURCE_THIRD_PARTY, Application = DEBUG_SOURCE_APPLICATION, Other = DEBUG_SOURCE_OTHER,
    }
    pub(crate) enum Kind: "the debug type is unknown" {
        Error = DEBUG_TYPE_ERROR, Deprecated = DEBUG_TYPE_DEPRECATED_BEHAVIOR, Undefined = DEBUG_TYPE_UNDEFINED_BEHAVIOR,
        Portability = DEBUG_TYPE_PORTABILITY, Performance = DEBUG_TYPE_PERFORMANCE, Other = DEBUG_TYPE_OTHER,
        Marker = DEBUG_TYPE_MARKER, PushGroup = DEBUG_TYPE_PUSH_GROUP, PopGroup = DEBUG_TYPE_POP_GROUP,
    }
    pub(crate) enum Severity: "the debug severity is unknown" {
        High = DEBUG_SEVERITY_HIGH, Medium = DEBUG_SEVERITY_MEDIUM, Low = DEBUG_SEVERITY_LOW,
        Notification = DEBUG_SEVERITY_NOTIFICATION,
    }
}

/// All of a message but its text.
#[derive(Clone, Copy)]
pub(crate) struct Header {
    pub source: Source,
    pub kind: Kind,
    pub id: u32,
    pub severity: Severity,
}

pub(crate) struct Message {
    pub header: Header,
    pub text: HeapVec<u8>,
}

/// A `GLDEBUGPROC`.
pub(crate) type Callback = extern "C" fn(u32, u32, u32, u32, i32, *const c_char, *const c_void);

/// A message on its way to the callback. That may call OpenGL, so it is delivered once the context is unlocked.
pub(crate) struct Notice<'a> {
    callback: Callback,
    user: usize,
    header: Header,
    text: &'a [u8],
}

impl Notice<'_> {
    #[inline(never)]
    pub fn deliver(self) {
        let mut text = [0; MESSAGE_BYTES];
        let len = self.text.len().min(MESSAGE_BYTES - 1);
        text[..len].copy_from_slice(&self.text[..len]);
        let Header { source, kind, id, severity } = self.header;
        let user = core::ptr::with_exposed_provenance(self.user);
        (self.callback)(source.to_gl(), kind.to_gl(), id, severity.to_gl(), len as i32, text.as_ptr().cast(), user);
    }
}

struct Group {
    message: Message,
    /// The filter to go back to.
    outer: Filter,
}

pub(crate) struct Debug {
    is_debug_context: bool,
    output: bool,
    /// Only kept: messages always are.
    synchronous: bool,
    callback: Option<Callback>,
    user: usize,
    filter: Filter,
    groups: HeapVec<Group>,
    /// The oldest first.
    log: HeapVec<Message>,
}

impl Debug {
    pub fn new(platform: &'static dyn Platform, is_debug_context: bool) -> Self {
        Self {
            is_debug_context,
            output: is_debug_context,
            synchronous: false,
            callback: None,
            user: 0,
            filter: Filter::new(platform),
            groups: HeapVec::new(platform),
            log: HeapVec::new(platform),
        }
    }

    pub(super) fn switch(&mut self, capability: u32) -> Option<&mut bool> {
        match capability {
            DEBUG_OUTPUT => Some(&mut self.output),
            DEBUG_OUTPUT_SYNCHRONOUS => Some(&mut self.synchronous),
            _ => None,
        }
    }

    pub(super) fn get(&self, parameter: u32) -> Option<i64> {
        let number = match parameter {
            CONTEXT_FLAGS => usize::from(self.is_debug_context) * CONTEXT_FLAG_DEBUG_BIT as usize,
            DEBUG_LOGGED_MESSAGES => self.log.len(),
            DEBUG_NEXT_LOGGED_MESSAGE_LENGTH => self.log.first().map_or(0, |message| message.text.len() + 1),
            DEBUG_GROUP_STACK_DEPTH => self.groups.len() + 1,
            MAX_DEBUG_MESSAGE_LENGTH => MESSAGE_BYTES,
            MAX_DEBUG_LOGGED_MESSAGES => LOGGED_MESSAGES,
            MAX_DEBUG_GROUP_STACK_DEPTH => GROUP_DEPTH,
            MAX_LABEL_LENGTH => label::LABEL_BYTES,
            _ => return None,
        };
        Some(number as i64)
    }

    pub fn pointer(&self, parameter: u32) -> Result<usize> {
        match parameter {
            DEBUG_CALLBACK_FUNCTION => Ok(self.callback.map_or(0, |callback| callback as usize)),
            DEBUG_CALLBACK_USER_PARAM => Ok(self.user),
            _ => Err(UNKNOWN_PARAMETER),
        }
    }

    pub fn set_callback(&mut self, callback: Option<Callback>, user: usize) {
        self.callback = callback;
        self.user = user;
    }

    pub fn control(&mut self, pattern: Pattern, ids: &[u32], enabled: bool) -> Result {
        self.filter.set(pattern, ids, enabled)
    }

    pub(super) fn report(&mut self, error: &Error) -> Option<Notice<'static>> {
        let header = Header { source: Source::Api, kind: Kind::Error, id: error.code as u32, severity: Severity::High };
        // Without memory for the log, the error itself still stands.
        self.emit(header, error.reason.as_bytes()).unwrap_or(None)
    }

    pub fn insert<'a>(&mut self, header: Header, text: &'a [u8]) -> Result<Option<Notice<'a>>> {
        check_own(header.source, text)?;
        self.emit(header, text)
    }

    pub fn push_group<'a>(&mut self, source: Source, id: u32, text: &'a [u8]) -> Result<Option<Notice<'a>>> {
        check_own(source, text)?;
        let overflow = Error { code: Code::StackOverflow, reason: "there are GL_MAX_DEBUG_GROUP_STACK_DEPTH groups" };
        require(self.groups.len() + 1 < GROUP_DEPTH, overflow)?;
        let header = Header { source, kind: Kind::PushGroup, id, severity: Severity::Notification };
        let group = Group { message: self.message(header, text)?, outer: self.filter.try_clone()? };
        self.groups.reserve(1)?;
        let notice = self.emit(header, text)?;
        self.groups.push(group)?;
        Ok(notice)
    }

    /// Gives the group's message, which the caller then inserts.
    pub fn pop_group(&mut self) -> Result<Message> {
        let underflow = Error { code: Code::StackUnderflow, reason: "no debug group was pushed" };
        let Group { mut message, outer } = self.groups.pop().ok_or(underflow)?;
        self.filter = outer;
        message.header.kind = Kind::PopGroup;
        Ok(message)
    }

    /// Takes the oldest message, if its text and a NUL fit into `room`.
    pub fn take_logged(&mut self, room: usize) -> Option<Message> {
        self.log.first().filter(|message| message.text.len() < room)?;
        self.log.rotate_left(1);
        self.log.pop()
    }

    fn message(&self, header: Header, text: &[u8]) -> Result<Message> {
        Ok(Message { header, text: HeapVec::copied(self.log.source(), text)? })
    }

    fn emit<'a>(&mut self, header: Header, text: &'a [u8]) -> Result<Option<Notice<'a>>> {
        if !self.output || !self.filter.passes(header) {
            return Ok(None);
        }
        if self.callback.is_none() && self.log.len() < LOGGED_MESSAGES {
            self.log.push(self.message(header, text)?)?;
        }
        Ok(self.callback.map(|callback| Notice { callback, user: self.user, header, text }))
    }
}

/// Checks a message of the application's.
fn check_own(source: Source, text: &[u8]) -> Result {
    let is_own = matches!(source, Source::Application | Source::ThirdParty);
    require(is_own, invalid_enum("the source is neither the application nor a third party"))?;
    require(text.len() < MESSAGE_BYTES, invalid_value("the text is not shorter than GL_MAX_DEBUG_MESSAGE_LENGTH"))
}
