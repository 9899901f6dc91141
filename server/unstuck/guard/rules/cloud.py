"""Clouds, infrastructure as code, hosting services and code forges."""

_LOSS = """delete*|destroy*|remove*|rm|rb|purge*|terminate*|deregister*|revoke*|disable*|detach*
    |stop*|reboot*|reset*|deallocate|cancel*|release-*|wipe|erase|drop"""

HELD = {
    "deletes or stops something in a cloud": f"""
        aws * {_LOSS}|batch-delete*|schedule-key-deletion|close-account|disassociate-*|admin-delete*
            |leave-*|abort-*|suspend-*|expire-*
        aws s3 sync --delete
        gcloud|az|doctl|linode-cli|hcloud|oci|ibmcloud|openstack|scw|vultr-cli|aliyun|civo|exo|yc
            |databricks|confluent|snow ... {_LOSS}|bulk-delete|poweroff|power-off|shutdown|rebuild
        gsutil|s3cmd|s5cmd|mc|azcopy|b2|bq rm|rb|del|remove|delete*|mv|truncate|setacl
        gsutil rsync -d
        mc mirror --remove|--overwrite
        rclone delete*|purge|sync|bisync|move*|rmdir*|cleanup|dedupe
        restic|borg|kopia|duplicity|tmutil ... forget|prune|delete*|remove-*
        hdfs|hadoop -rm|-rmr|-format|-expunge
        aws-nuke|cloud-nuke
    """,
    "changes a cloud account, or sends files to it": """
        aws * create-*|put-*|update-*|modify-*|attach-*|authorize-*|run-instances|deploy|set-*
            |change-*|add-*|send-command|restore-*|publish*|purchase-*
        aws s3 mv|mb
        aws s3|s3api cp|sync * s3://*
        gcloud|az|doctl ... create|deploy|update|add-iam-*|set-iam-*|resize|restart|patch|upload*
        gcloud storage cp|mv|rsync * gs://*
        gsutil cp|rsync * gs://*
        gsutil iam|acl|defacl ch|set
        s3cmd put|sync
        rclone copy* * *:*
    """,
    "changes or destroys infrastructure": """
        terraform|tofu|terragrunt|tf apply|destroy|import|taint|force-unlock|*-all
        terragrunt run-all|run apply|destroy
        terraform|tofu|terragrunt|tf state rm|mv|push|replace-provider
        terraform|tofu|terragrunt|tf workspace delete
        pulumi up|update|destroy|down|cancel|import
        pulumi stack|state rm|delete
        cdk|aws-cdk|cdktf|sam|serverless|sls|sst|amplify|copilot|eb|azd|chalice|zappa|kamal deploy
            |destroy|delete|remove|terminate|bootstrap|push|publish|up|down|undeploy|rollback
        ansible-playbook !--check|-C|--syntax-check|--list-tasks|--list-hosts
        ansible -a|--args|-b|--become
        salt|salt-call|chef-client|knife|cap
        puppet apply|agent
        packer build
    """,
    "deploys to, or deletes from, a hosting service": """
        vercel deploy|remove|rm|promote|rollback|redeploy
        vercel --prod|--yes|-y
        vercel|netlify|ntl|wrangler|railway|supabase|render|dokku|cf ... rm|remove|delete*|*:delete
            |*:destroy|*:unset|destroy
        netlify|ntl|firebase|firebase-tools|fly|flyctl|wrangler|eas|expo deploy|publish|submit
            |rollback
        wrangler|supabase pages|functions|secret|secrets|versions deploy|put|set|unset
        firebase|firebase-tools *:delete|*:remove|*:disable|database:set|auth:import
        fly|flyctl ... destroy|delete|remove|scale|unset|set|stop|restart
        heroku *destroy|*:reset|*:delete|*:remove|*:unset|*:set|*:restore|*scale|*rollback|*restart
            |*:stop|*:kill*|maintenance:on|pg:push|pg:copy|container:release
        railway up|down
        cf push
        stripe ... delete|cancel
        stripe --live
        gh-pages|surge
        mkdocs gh-deploy
    """,
    "changes or deletes something that others share": """
        gh|glab * delete*|remove|archive|transfer|merge|rename|disable|cancel
        gh|glab repo create|edit|deploy-key
        gh|glab repo sync --force
        gh|glab release|gist create|upload|edit
        gh|glab secret|variable|ssh-key|gpg-key set|add
        gh|glab pr|issue|mr close
        gh workflow run
        gh auth logout|login|refresh
        gh extension install
    """,
}
