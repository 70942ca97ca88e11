# Lets an overlay's `images` reach the image that servers run, too.
images:
  - {kind: Deployment, path: spec/template/metadata/annotations/postern.dev\/server-image}
