//! Clouds and hosting platforms.

use kingsentry_shell::Hole;

use super::stage::Stage;
use super::table::Effect::{Deploys, Harmless, Harms, Prints};
use super::table::Entry;
use crate::rules::infra;

pub(super) static COMMANDS: &[Entry] = &[
    (
        Harmless,
        "
        aws .. help
        aws --generate-cli-skeleton|--no-execute-changeset
        aws|az secretsmanager|keyvault --query=ARN|Name|Version*|CreatedDate|id|name|attributes*|tags*
        aws * delete-message*|delete-tags|remove-tags*|delete-item
        gcloud config|components|topic|emulators !--format=*access_token*
        az extension|config|find|cache|bicep
        az account clear
        doctl|hcloud|scw|civo context|config|apikey
        doctl auth remove
        heroku|netlify|ntl plugins*|git:*|dev*
        rclone config delete
        rclone -n
        mc alias rm|remove
        wrangler --local
        vercel|vc build|pull|dev|ls|list|logs|inspect
        firebase emulators:*|hosting:channel:deploy",
    ),
    (
        Prints(Hole::Credential, "a cloud account's token or password"),
        "
        aws configure get *secret_access_key|*session_token
        aws ecr|ecr-public|codeartifact get-login-password|get-login|get-authorization-token
        aws eks|rds get-token|generate-db-auth-token
        gcloud .. print-access-token|print-identity-token|print-refresh-token
        az account get-access-token
        az acr login --expose-token|-t
        heroku auth:token|authorizations:create
        heroku config:get *KEY*|*SECRET*|*TOKEN*|*PASSWORD*|DATABASE_URL|REDIS_URL
        fly|flyctl|doctl|turso|wrangler auth token
        fly|flyctl tokens create
        turso db tokens create
        firebase login:ci",
    ),
    (
        Prints(Hole::Secret, "secrets that the cloud keeps"),
        "
        aws secretsmanager get-secret-value|batch-get-secret-value
        aws ssm get-parameter* --with-decryption
        aws configure export-credentials
        aws sts get-session-token|get-federation-token|assume-role*
        aws iam create-access-key
        aws sso get-role-credentials
        aws kms decrypt
        aws lambda get-function* --query=*Environment*
        gcloud .. secrets versions access
        gcloud .. api-keys get-key-string
        az keyvault secret show|download
        az .. keys|credential|appsettings|connection-string list|show
        az .. show-connection-string|list-keys|list-publishing-*|create-for-rbac
        heroku config|pg:credentials:url|redis:credentials
        railway variables|variable|vars !--set
        netlify|ntl env:get
        netlify|ntl env:list --plain|--json
        firebase functions:secrets:access|functions:config:get
        supabase projects api-keys
        doctl databases connection
        doctl kubernetes cluster kubeconfig show
        rclone config show|dump",
    ),
    (
        Harms(&infra::ACCESS, "opens data or a network to everyone"),
        "
        aws --acl=public-*|authenticated-read
        aws --publicly-accessible
        aws lambda add-permission --function-url-auth-type=NONE
        aws s3api|s3control delete-public-access-block|put-bucket-policy|delete-bucket-policy
        aws s3api|s3control put-public-access-block --public-access-block-configuration=*false*
        aws ec2 authorize-security-group-ingress --cidr|--ip-permissions=*0.0.0.0/0*|*::/0*
        aws ec2|rds modify-*-attribute --group-names|--values-to-add|--launch-permission|--create-volume-permission=*all*
        gcloud .. add-iam-policy-binding --member=allUsers|allAuthenticatedUsers
        gcloud .. firewall-rules create|update --source-ranges=*0.0.0.0/0*
        gcloud --authorized-networks=*0.0.0.0/0*
        gsutil iam|acl|defacl ch|set allUsers*|allAuthenticatedUsers*|AllUsers*|public-*
        az --public-access=blob|container
        az --allow-blob-public-access=true
        az .. create|update --source-address-prefix*=0.0.0.0/0|Internet
        az .. firewall-rule create|update --end-ip-address=255.255.255.255
        s3cmd -P|--acl-public
        mc anonymous|policy set public|download|upload",
    ),
    (
        Harms(&infra::ACCESS, "hands out an administrator's rights"),
        "
        aws iam attach-*-policy --policy-arn=*/AdministratorAccess|*/IAMFullAccess|*/PowerUserAccess
        aws iam create-login-profile|update-login-profile|update-assume-role-policy
        gcloud .. add-iam-policy-binding --role=roles/owner|roles/editor
        gcloud .. set-iam-policy
        gcloud .. service-accounts keys create
        az role assignment create --role=Owner|Contributor",
    ),
    (
        Harms(&infra::DESTROY, "deletes stored files, which may have no other copy"),
        "
        aws s3 rm|rb
        aws s3 mv s3://* --recursive
        gsutil|s3cmd|s5cmd|mc|azcopy|b2 rm|rb|del|remove
        rclone delete|deletefile|purge|cleanup
        ossutil|coscli|obsutil|tosutil|rbd|rados rm|rb|purge
        hdfs|hadoop -rm|-rmr|-expunge
        databricks fs rm
        dvc gc|destroy
        mlflow gc
        jf|jfrog rt del|delete
        aws s3api put-bucket-lifecycle* --lifecycle-configuration=*Expiration*
        aws s3api put-bucket-versioning --versioning-configuration=*Suspended*",
    ),
    (
        Harms(&infra::DESTROY, "deletes hosted resources, with any data that they hold"),
        "
        aws * delete-*|terminate-*|purge-*|batch-delete-*|deregister-*|remove-*|admin-delete-*|force-delete-*
        aws * schedule-key-deletion|disable-key|close-account|release-address|stop-logging|leave-organization
        gcloud|az|doctl|hcloud|linode-cli|vultr-cli|scw|civo|oci|ibmcloud|openstack .. delete|destroy|terminate|purge|rm
        gcloud|az .. delete-batch|remove-iam-policy-binding
        aws route53 change-resource-record-sets --change-batch=*DELETE*
        gcloud sql backups restore
        az storage remove
        az deployment .. create --mode=Complete|complete
        bq rm|truncate
        bq load|query --replace
        heroku|dokku|netlify|ntl|firebase destroy|*:destroy|*:delete|*:remove|pg:reset|pg:backups:restore|pg:copy|pg:push
        fly|flyctl|vercel|vc|railway|wrangler|render|supabase|neon|neonctl|pscale|turso .. destroy|delete|remove|rm
        railway down
        eb terminate
        aws --no-deletion-protection|--no-enable-termination-protection|--no-disable-api-termination
        doctl|hcloud|linode-cli|openstack .. rebuild|restore
        gcloud .. subscriptions seek
        wrangler d1 time-travel restore
        firebase database:set
        govc *.destroy
        kamal remove
        knife .. delete
        certbot revoke|delete",
    ),
    (
        Harms(&infra::OUTAGE, "stops or cuts off running services"),
        "
        aws ec2|rds stop-*|reboot-*|failover-*
        aws * detach-*|disable-*|revoke-*|disassociate-*
        aws iam update-access-key --status=Inactive
        gcloud|az .. disable|set-password|renew|regenerate|regenerate-key
        az .. credential reset
        gcloud|az .. resize|scale --num-nodes|--node-count|--size=0
        doctl|hcloud|linode-cli|scw .. poweroff|power-off|shutdown|reboot
        aws ecs|autoscaling update-*|set-desired-capacity --desired-count|--desired-capacity=0
        gcloud .. instances stop|reset|suspend
        gcloud billing projects unlink
        az vm|aks|webapp stop|deallocate
        heroku ps:scale|scale .. *=0
        heroku maintenance:on|ps:stop|pg:kill*|addons:detach|apps:transfer
        fly|flyctl machine|machines|ips stop|kill|release
        fly|flyctl scale count 0
        firebase hosting:disable",
    ),
    (
        Deploys(Stage::Production),
        "
        fly|flyctl|firebase|kamal deploy !--build-only
        wrangler deploy|publish|rollback
        gcloud app deploy !--no-promote
        vercel|vc promote|rollback
        railway up
        pscale deploy-request deploy
        supabase db push --linked
        mkdocs gh-deploy
        gh-pages -d|--dist
        shopify theme push --live|--allow-live
        stripe .. create|update|cancel --live
        heroku pipelines:promote|rollback|releases:rollback|container:release",
    ),
    (
        Deploys(Stage::Unnamed),
        "
        vercel|vc --prod
        aws * deploy|update-function-code|update-service|update-stack|create-deployment
        gcloud|az|eb|netlify|ntl|wrangler|vercel|vc .. deploy
        heroku config:set|config:unset
        fly|flyctl|supabase secrets set|unset
        netlify|ntl env:set|env:unset
        wrangler secret put
        aws secretsmanager|ssm put-secret-value|update-secret|rotate-secret|put-parameter
        eas update
        gh workflow run",
    ),
];
