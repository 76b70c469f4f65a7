//! Calls of services' SDKs. One that mirrors a command line tool is reported as that tool's command.

use kingsentry_shell::Hole;

use super::stores::last_name;
use crate::ServiceCall;
use crate::eval::{Arguments, Evaluator, Foreign, Value};

/// How the names of hosted services' libraries start, in lower case.
const SERVICE_LIBRARIES: &str = "
    google @google-cloud firebase azure @azure oss2 alibabacloud tencentcloud cloudflare digitalocean hcloud minio
    supabase @supabase stripe twilio github gitlab octokit @octokit huggingface_hub wandb mlflow pinecone @pinecone
    qdrant @qdrant weaviate pymilvus elasticsearch @elastic opensearch meilisearch algoliasearch kafka confluent_kafka";

impl Foreign {
    pub(crate) fn is_from_service(&self) -> bool {
        self.module() == "boto3" || is_service_library(self.module())
    }
}

impl Evaluator<'_> {
    /// Reports a foreign call if it is one of those. `name` ends with the method.
    pub(super) fn sdk_call(&mut self, owner: &Foreign, name: &str, arguments: &Arguments) {
        let Some((receiver, method)) = name.rsplit_once('.') else { return };
        let words = match owner.module() {
            "boto3" => self.boto(&owner.subject(), receiver, method, arguments),
            "git" if receiver.ends_with(").git") => Some(self.git(&owner.subject(), method, arguments)),
            "django" if method == "call_command" && !self.uses.scratch_database => {
                let words = arguments.positional.iter().map(|word| self.text(word).to_string());
                Some(std::iter::once("django-admin".to_owned()).chain(words).collect())
            }
            "kubernetes" => method.strip_prefix("delete_").map(|kind| {
                let kind = kind.trim_start_matches("namespaced_").replace('_', "");
                vec!["kubectl".to_owned(), "delete".to_owned(), kind, self.text_at(arguments, 0).to_string()]
            }),
            library if is_service_library(library) => {
                let first = arguments.positional.first().or(arguments.named.first().map(|(_, value)| value));
                let subject = first.map(|value| self.text(value)).unwrap_or_default();
                let (endpoint, receiver) = (&*owner.subject(), last_name(receiver));
                self.machine.call_service(&ServiceCall {
                    library,
                    endpoint,
                    receiver,
                    method,
                    subject: &subject,
                });
                None
            }
            module => module.strip_prefix("@aws-sdk/client-").and_then(|service| {
                self.aws(service, &kebab_case(method.strip_suffix("Command")?), arguments)
            }),
        };
        if let Some(argv) = words {
            self.run(&argv, "");
        }
    }

    fn boto(
        &self,
        service: &str,
        receiver: &str,
        method: &str,
        arguments: &Arguments,
    ) -> Option<Vec<String>> {
        match method {
            "delete" if service == "s3" && receiver.ends_with(".all()") => {
                let bucket = format!("s3://{}", Hole::Unknown.as_char());
                Some(["aws", "s3", "rm", "--recursive", &bucket].map(String::from).into())
            }
            "delete" | "terminate" => {
                self.aws(service, &format!("{method}-{}", kebab_case(last_name(receiver))), arguments)
            }
            _ => self.aws(service, &method.replace('_', "-"), arguments),
        }
    }

    /// The SDKs' operations and parameters are the command line's, spelled another way.
    fn aws(&self, service: &str, operation: &str, arguments: &Arguments) -> Option<Vec<String>> {
        if !["delete-", "terminate-", "purge-", "deregister-"].iter().any(|verb| operation.starts_with(verb))
        {
            return None;
        }
        let mut argv =
            Vec::from(["aws", if service == "s3" { "s3api" } else { service }, operation].map(String::from));
        argv.extend(self.flags(arguments));
        Some(argv)
    }

    /// `repo.git.reset("--hard")`.
    fn git(&self, repository: &str, subcommand: &str, arguments: &Arguments) -> Vec<String> {
        let start = ["git", "-C", repository, &subcommand.replace('_', "-")].map(String::from);
        let operands = arguments.positional.iter().map(|word| self.text(word).to_string());
        start.into_iter().chain(self.flags(arguments)).chain(operands).collect()
    }

    /// Named arguments, or the fields of an options map, as long options.
    fn flags(&self, arguments: &Arguments) -> Vec<String> {
        let mut parameters: Vec<_> = arguments.named.iter().map(|(name, value)| (name, value)).collect();
        if let Some(Value::Map(map)) = arguments.positional.first() {
            parameters.extend(self.heap.fields(*map).take_while(|(name, _)| self.budget.spend_on(name)));
        }
        let mut words = Vec::new();
        for (name, value) in parameters {
            let flag = format!("--{}", kebab_case(name).replace('_', "-"));
            match value {
                Value::Bool(false) => {}
                Value::Bool(true) => words.push(flag),
                _ => words.extend([flag, self.text(value).to_string()]),
            }
        }
        words
    }
}

fn is_service_library(module: &str) -> bool {
    let module = module.to_ascii_lowercase();
    SERVICE_LIBRARIES.split_ascii_whitespace().any(|start| module.starts_with(start))
}

/// `DBInstanceIdentifier` is `db-instance-identifier`.
fn kebab_case(name: &str) -> String {
    let mut words = String::new();
    let mut previous = None;
    let mut characters = name.chars().peekable();
    while let Some(character) = characters.next() {
        let starts_word = previous.is_some_and(|previous: char| {
            previous.is_lowercase() || characters.peek().is_some_and(|next| next.is_lowercase())
        });
        if character.is_uppercase() && starts_word {
            words.push('-');
        }
        words.push(character.to_ascii_lowercase());
        previous = Some(character);
    }
    words
}
