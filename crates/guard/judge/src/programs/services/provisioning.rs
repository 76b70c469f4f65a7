//! Infrastructure as code.

use kingsentry_messages::services as say;
use kingsentry_shell::Hole;

use super::Tier;
use crate::programs::table::Effect::{Deploys, Harmless, Harms, Prints};
use crate::programs::table::Table;
use crate::rules::infra;

pub(super) static TABLE: Table = Table {
    entries: &[
        (
            Harmless,
            "
            ansible|ansible-playbook --check|-C|--syntax-check|--list-*
            terraform|tofu|terragrunt apply -refresh-only|--refresh-only
            terragrunt .. plan|validate
            pulumi plugin|config rm
            vagrant box|plugin
            cap * deploy:check*
            dep deploy --plan
            salt .. test=true
            sam local
            cloud-nuke inspect-*",
        ),
        // Their whole job is machines and emulators for tests.
        (Harmless, "molecule|kitchen|kwokctl|ctlptl|localstack|awslocal|tflocal|cdklocal|samlocal|pulumilocal"),
        (
            Harms(&infra::DESTROY, say::destroys_stack),
            "
            terraform|tofu|cdk|cdktf|vagrant|terraspace destroy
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
            wsl --unregister
            vboxmanage unregistervm --delete|--delete-all",
        ),
        (Harms(&infra::APPLY, say::applies_saved_plan), "terraform|tofu apply * !-auto-approve|--auto-approve"),
        (
            Harms(&infra::APPLY, say::applies_unread_plan),
            "
            terraform|tofu apply
            terragrunt .. apply|apply-all
            pulumi up|update -y|--yes|-f|--skip-preview
            cdk deploy --require-approval=never
            cdktf deploy|apply --auto-approve",
        ),
        (
            Harms(&infra::APPLY, say::changes_stack_state),
            "
            terraform|tofu|terragrunt state rm|mv|push|replace-provider
            terraform|tofu|terragrunt force-unlock|taint
            terraform|tofu|terragrunt workspace delete
            pulumi state delete|unprotect
            pulumi stack rm|import",
        ),
        (
            Harms(&infra::OUTAGE, say::stops_jobs),
            "
            nomad stop
            nomad job stop
            nomad node drain -enable",
        ),
        (
            Prints(Hole::Secret, say::stack_secrets),
            "
            terraform|tofu|terragrunt state pull
            terraform|tofu|terragrunt show -json|--json|-show-sensitive
            pulumi --show-secrets
            azd env get-values
            sst secret list",
        ),
        (
            Prints(Hole::Credential, say::stack_output),
            "
            terraform|tofu|terragrunt output *password*|*secret*|*token|*private_key*|*api_key|*connection_string*|*kube*config* -raw|-json
            pulumi config get *password*|*secret*|*token",
        ),
        (Harmless, "terraform|tofu|terragrunt output *"),
        (Prints(Hole::Secret, say::stack_secrets), "terraform|tofu|terragrunt output -json|--json|-show-sensitive"),
        (
            Deploys(Tier::Unnamed),
            "
            cdk|cdktf|sam|serverless|sls|sst deploy
            pulumi up|update
            ansible-playbook
            salt * state.apply|state.highstate|state.sls
            cast send
            nomad run
            nomad job run
            cap * deploy*",
        ),
    ],
    valued: "terraform|tofu|terragrunt -var -var-file -target -replace -state -parallelism -lock-timeout",
    switches: "terraform|tofu|terragrunt -auto-approve -json -raw -no-color -compact-warnings",
    word_options: "terraform tofu terragrunt nomad",
    ..Table::EMPTY
};
