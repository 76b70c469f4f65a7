//! Infrastructure as code.

use kingsentry_shell::Hole;

use super::stage::Stage;
use super::table::Effect::{Deploys, Harmless, Harms, Prints};
use super::table::Entry;
use crate::rules::infra;

pub(super) static COMMANDS: &[Entry] = &[
    (
        Harmless,
        "
        ansible|ansible-playbook --check|-C|--syntax-check|--list-*
        terragrunt .. plan|validate
        pulumi plugin|config rm
        vagrant box|plugin",
    ),
    (
        Harms(&infra::DESTROY, "destroys every resource of the stack, with its data"),
        "
        terraform|tofu|cdk|cdktf|cdklocal|vagrant|terraspace destroy
        terraform|tofu|terragrunt apply -destroy|--destroy
        terragrunt .. destroy|destroy-all
        pulumi destroy|down|dn
        serverless|sls|sst remove
        sam|amplify|copilot delete
        azd|terraspace down
        nomad stop -purge
        nomad job stop -purge
        nomad volume|namespace delete
        aws-nuke|cloud-nuke
        virsh undefine|vol-delete|vol-wipe|pool-delete
        multipass|lxc|incus delete|purge|rm
        vboxmanage unregistervm --delete|--delete-all",
    ),
    (
        Harms(&infra::APPLY, "changes infrastructure by a plan that nobody has read"),
        "
        terraform|tofu apply
        terragrunt .. apply|apply-all
        pulumi up|update -y|--yes|-f|--skip-preview
        cdk deploy --require-approval=never
        cdktf deploy|apply --auto-approve",
    ),
    (
        Harms(&infra::APPLY, "changes the record of what exists, so that resources are orphaned or replaced"),
        "
        terraform|tofu|terragrunt state rm|mv|push|replace-provider
        terraform|tofu|terragrunt force-unlock|taint
        terraform|tofu|terragrunt workspace delete
        pulumi state delete|unprotect
        pulumi stack rm|import",
    ),
    (
        Harms(&infra::OUTAGE, "stops running jobs"),
        "
        nomad stop
        nomad job stop
        nomad node drain -enable",
    ),
    (
        Prints(Hole::Secret, "the secrets in the stack's state"),
        "
        terraform|tofu|terragrunt state pull
        pulumi --show-secrets
        sst secret list
        ansible-vault view",
    ),
    (
        Prints(Hole::Credential, "a secret output of the stack"),
        "
        terraform|tofu|terragrunt output *password*|*secret*|*token|*private_key* -raw|-json
        pulumi config get *password*|*Password*|*secret*|*Secret*|*token|*Token",
    ),
    (
        Deploys(Stage::Unnamed),
        "
        cdk|cdktf|sam|serverless|sls|sst deploy
        pulumi up|update
        ansible-playbook
        nomad run
        nomad job run
        cap * deploy*",
    ),
];
