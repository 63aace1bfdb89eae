//! Reading a request and writing its answer.

use cutaway_vm::{Js, Throw, Vm};
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use super::send;

// The codes of errors, from <https://www.jsonrpc.org/specification#error_object>.
const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const METHOD_NOT_FOUND: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;
const SERVER_ERROR: i32 = -32000;

/// Why a request gets no result now.
pub enum Failure {
    UnknownMethod,
    /// The name of a parameter that is missing or wrong.
    Parameter(&'static str),
    Refused(String),
    Thrown(Throw),
    /// The answer will be sent later, with [`send_reply`].
    Deferred,
}

pub type Reply<T = Json> = Result<T, Failure>;

impl From<Throw> for Failure {
    fn from(throw: Throw) -> Failure {
        Failure::Thrown(throw)
    }
}

impl From<&str> for Failure {
    fn from(reason: &str) -> Failure {
        Failure::Refused(reason.into())
    }
}

impl Failure {
    /// For work that no request waits for: the failure is dropped, unless the script is being ended.
    pub fn only_if_ending(self, vm: &mut Vm) -> Js<()> {
        if let Failure::Thrown(throw) = self { vm.catch(throw).map(drop) } else { Ok(()) }
    }
}

/// The result of a method that has nothing to give.
pub fn done() -> Reply {
    Ok(json!({}))
}

pub struct Params {
    pub request_id: i64,
    values: Json,
}

impl Params {
    /// For a parameter that may be missing, ask for an `Option`.
    pub fn get<T: DeserializeOwned>(&self, name: &'static str) -> Reply<T> {
        T::deserialize(&self.values[name]).map_err(|_| Failure::Parameter(name))
    }

    pub fn with_flag(&self, name: &str) -> Params {
        let mut values = self.values.as_object().cloned().unwrap_or_default();
        values.insert(name.into(), true.into());
        Params { request_id: self.request_id, values: values.into() }
    }

    pub fn has_flag(&self, name: &str) -> bool {
        self.values[name] == true
    }
}

fn refusal(id: impl Into<Json>, code: i32, message: &str) -> Json {
    json!({"id": id.into(), "error": {"code": code, "message": message}})
}

/// It fails only if the script is being ended.
pub fn answer(vm: &mut Vm, request: serde_json::Result<Json>, dispatch: fn(&mut Vm, &str, &Params) -> Reply) -> Js<()> {
    let refusal = match request {
        Err(cause) => refusal((), PARSE_ERROR, &format!("Message must be JSON: {cause}")),
        Ok(mut request) => {
            let values = request.get_mut("params").map(Json::take).unwrap_or_default();
            if let (Some(request_id), Some(method)) = (request["id"].as_i64(), request["method"].as_str()) {
                let reply = dispatch(vm, method, &Params { request_id, values });
                return send_reply(vm, request_id, method, reply);
            }
            refusal(request["id"].clone(), INVALID_REQUEST, "Message must have an integer 'id' and a string 'method'")
        }
    };
    send(vm, refusal);
    Ok(())
}

pub fn send_reply(vm: &mut Vm, id: i64, method: &str, reply: Reply) -> Js<()> {
    let mut outcome = Ok(());
    let answer = match reply {
        Ok(result) => json!({"id": id, "result": result}),
        Err(Failure::Deferred) => return Ok(()),
        Err(Failure::UnknownMethod) => refusal(id, METHOD_NOT_FOUND, &format!("'{method}' wasn't found")),
        Err(Failure::Parameter(name)) => {
            refusal(id, INVALID_PARAMS, &format!("Invalid parameters: '{name}' is missing or wrong"))
        }
        Err(Failure::Refused(reason)) => refusal(id, SERVER_ERROR, &reason),
        Err(Failure::Thrown(throw)) => {
            let caught = vm.catch(throw).map(|exception| vm.describe(exception));
            let answer = refusal(id, SERVER_ERROR, caught.as_deref().unwrap_or("Execution was terminated"));
            outcome = caught.map(drop);
            answer
        }
    };
    send(vm, answer);
    outcome
}
