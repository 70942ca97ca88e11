# No tool is written out here: they all come from the document that Gitea serves.
apiVersion: postern.dev/v1alpha1
kind: MCPGateway
metadata:
  name: gitea
spec:
  server:
    instructions: Repositories, files, issues and pull requests in Gitea. userGetCurrent says whose they are.
  upstreams:
    - name: gitea
      url: http://gitea:3000/api/v1
      headers:
        # Each account reaches Gitea as its own user.
        - {name: Authorization, prefix: "token ", accountCredential: gitea}
      openapi:
        url: /swagger.v1.json
        methods: [GET, POST, PUT, PATCH] # nothing is deleted
        include:
          - userGetCurrent
          - userCurrentListRepos
          - createCurrentUserRepo
          - repoGetContents
          - repoGetRawFile
          - repoCreateFile
          - repoUpdateFile
          - repo*PullRequest
          - repoListPullRequests
          - issue*Issue
          - issue*Issues
          - issue*Label*
          - issueGetComments
          - issueCreateComment
          - issueCreateIssueAttachment
        exclude: [issueLockIssue, issueUnlockIssue]
        overrides:
          - name: createCurrentUserRepo
            description: Create a private repository.
            fixedArguments: {private: true}
            hiddenArguments: [template, trust_model]
            fields: [full_name, private, default_branch, html_url]
          - name: userGetCurrent
            fields: [login, full_name]
          - name: issueListIssues
            fields: [number, title, state, labels.name, assets.name]
          - name: repoMergePullRequest
            roles: [maintainer]
