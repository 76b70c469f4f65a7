//! Clouds, and the clients of their object stores.

use kingsentry_messages::services as say;
use kingsentry_shell::Hole;

use super::Tier;
use crate::programs::table::Effect::{Deploys, Harmless, Harms, Prints};
use crate::programs::table::Table;
use crate::rules::infra;

pub(super) static TABLE: Table = Table {
    entries: &[
        (Prints(Hole::Credential, say::cloud_token), "gcloud config config-helper"),
        (
            Harmless,
            "
            aws .. help
            aws|az secretsmanager|keyvault .. get-*|show|list* --query=arn|name|version*|createddate|id|attributes*|tags*
            aws * delete-message*|delete-tags|remove-tags*|delete-item|delete-change-set
            gcloud config|components|topic|emulators
            az extension|config|find|cache|bicep
            az account clear
            az deployment -w
            doctl|hcloud|scw|civo context|config|apikey
            doctl auth remove
            rclone config delete
            rclone|s3cmd -n
            mc rm --fake
            az .. appsettings list --query=*.name
            mc alias rm|remove",
        ),
        (
            Prints(Hole::Credential, say::cloud_token),
            "
            aws configure get *secret_access_key|*session_token
            aws ecr|ecr-public|codeartifact get-login-password|get-login|get-authorization-token
            aws eks|rds get-token|generate-db-auth-token
            gcloud .. print-access-token|print-identity-token|print-refresh-token
            az account get-access-token
            az acr login --expose-token|-t
            doctl auth token
            doctl registry docker-config",
        ),
        (
            Prints(Hole::Secret, say::cloud_secrets),
            "
            aws secretsmanager get-secret-value|batch-get-secret-value
            aws ssm get-parameter* --with-decryption
            aws configure export-credentials
            aws sts get-session-token|get-federation-token|assume-role*
            aws iam create-access-key
            aws sso get-role-credentials
            aws kms decrypt
            aws lambda get-function*|list-functions --query=*environment*|configuration|@
            aws lambda get-function|get-function-configuration !--query
            aws apigateway get-api-key* --include-value*
            gcloud .. secrets versions access
            gcloud .. api-keys get-key-string
            az keyvault secret show|download
            az .. keys|credential|appsettings|connection-string list|show
            az .. show-connection-string|list-keys|list-publishing-*|create-for-rbac
            az containerapp .. secret show
            az .. secret list --show-values
            doctl databases connection
            doctl kubernetes cluster kubeconfig show
            rclone config show|dump",
        ),
        (
            Harms(&infra::ACCESS, say::opens_to_everyone),
            "
            aws --acl=public-*|authenticated-read
            aws --publicly-accessible
            aws lambda add-permission --function-url-auth-type=none
            aws s3api|s3control delete-public-access-block|put-bucket-policy|delete-bucket-policy
            aws s3api|s3control put-public-access-block --public-access-block-configuration=*false*
            aws ec2 authorize-security-group-ingress --cidr|--ip-permissions=*0.0.0.0/0*|*::/0*
            aws ec2|rds modify-*-attribute --group-names|--values-to-add|--launch-permission|--create-volume-permission=*all*
            gcloud .. add-iam-policy-binding --member=allusers|allauthenticatedusers
            gcloud .. firewall-rules create|update --source-ranges=*0.0.0.0/0*
            gcloud --authorized-networks=*0.0.0.0/0*
            gsutil iam|acl|defacl ch|set allusers*|allauthenticatedusers*|public-*
            az --public-access=blob|container
            az --allow-blob-public-access=true
            az .. create|update --source-address-prefix*=0.0.0.0/0|internet
            az .. firewall-rule create|update --end-ip-address=255.255.255.255
            s3cmd -P|--acl-public
            mc anonymous|policy set public|download|upload",
        ),
        (
            Harms(&infra::ACCESS, say::makes_administrator),
            "
            aws iam attach-*-policy --policy-arn=*/administratoraccess|*/iamfullaccess|*/poweruseraccess
            aws iam create-login-profile|update-login-profile|update-assume-role-policy
            gcloud .. add-iam-policy-binding --role=roles/owner|roles/editor
            gcloud .. set-iam-policy
            gcloud .. service-accounts keys create
            az role assignment create --role=owner|contributor",
        ),
        (
            Harms(&infra::DESTROY, say::deletes_stored_files),
            "
            aws s3 rm|rb
            aws s3 mv s3://* --recursive
            gsutil|s3cmd|s5cmd|mc|azcopy|b2 rm|rb|del|remove
            rclone delete|deletefile|purge|cleanup
            ossutil|coscli|obsutil|tosutil|rbd|rados rm|rb|purge
            az storage blob sync !--delete-destination=false
            hdfs|hadoop -rm|-rmr|-expunge
            databricks fs rm
            dvc gc|destroy
            mlflow gc
            jf|jfrog rt del|delete
            aws s3api put-bucket-lifecycle* --lifecycle-configuration=*expiration*
            aws s3api put-bucket-versioning --versioning-configuration=*suspended*",
        ),
        (
            Harms(&infra::DESTROY, say::deletes_resources),
            "
            aws * delete-*|terminate-*|purge-*|batch-delete-*|deregister-*|remove-*|admin-delete-*|force-delete-*
            aws * schedule-key-deletion|disable-key|close-account|release-address|stop-logging|leave-organization
            gcloud|az|doctl|hcloud|linode-cli|vultr-cli|scw|civo|oci|ibmcloud|openstack .. delete|destroy|terminate|purge|rm
            gcloud|az .. delete-batch|remove-iam-policy-binding
            aws route53 change-resource-record-sets --change-batch=*delete*
            gcloud sql backups restore
            az storage remove
            az deployment .. create --mode=complete
            bq rm|truncate
            bq load|query --replace
            eb terminate
            doctl|hcloud|linode-cli|openstack .. rebuild|restore
            gcloud .. subscriptions seek
            govc *.destroy
            knife .. delete
            certbot revoke|delete",
        ),
        (
            Harms(&infra::DESTROY, say::removes_safeguard),
            "
            aws --no-deletion-protection|--no-enable-termination-protection|--no-disable-api-termination
            aws * modify-* --backup-retention-period|--automated-snapshot-retention-period|--snapshot-retention-limit=0
            aws dynamodb update-continuous-backups --point-in-time-recovery-specification=*false*
            gcloud .. patch|update --no-backup|--no-deletion-protection|--no-enable-point-in-time-recovery",
        ),
        (
            Harms(&infra::OUTAGE, say::stops_services),
            "
            aws ec2|rds stop-*|reboot-*|failover-*
            aws * detach-*|disable-*|revoke-*|disassociate-*
            aws iam update-access-key --status=inactive
            aws lambda put-function-concurrency --reserved-concurrent-executions=0
            gcloud|az .. disable|set-password|renew|regenerate|regenerate-key
            az .. credential reset
            gcloud|az .. resize|scale --num-nodes|--node-count|--size=0
            doctl|hcloud|linode-cli|scw .. poweroff|power-off|shutdown|reboot
            aws ecs|autoscaling update-*|set-desired-capacity --desired-count|--desired-capacity=0
            gcloud .. instances stop|reset|suspend
            gcloud billing projects unlink
            az vm|aks|webapp stop|deallocate",
        ),
        (
            Deploys(Tier::Production),
            "
            gcloud app deploy !--no-promote
            aws route53 change-resource-record-sets --change-batch=*upsert*|file://*",
        ),
        (
            Deploys(Tier::Unnamed),
            "
            aws * deploy|update-function-code|update-function-configuration|update-service|update-stack|create-deployment
            aws * execute-change-set|modify-db-*
            aws secretsmanager|ssm put-secret-value|update-secret|rotate-secret|put-parameter
            gcloud|az|eb .. deploy
            gcloud sql import
            gcloud run services update|update-traffic|replace
            az webapp|functionapp deployment slot swap",
        ),
    ],
    valued: "
        aws --profile --region --endpoint-url --output --query --color --ca-bundle
        gcloud --project --account --configuration --format --verbosity --impersonate-service-account
        az --subscription -g --resource-group -n --name -o --output --query
        doctl|hcloud --context -t --access-token -o --output",
    word_options: "hdfs hadoop govc",
    verbs_first: "aws gcloud az doctl hcloud linode-cli vultr-cli scw civo oci ibmcloud openstack knife eb",
    ..Table::EMPTY
};
