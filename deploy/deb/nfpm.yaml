# scripts/dist sets the variables, and runs nfpm from the root of the repository.
name: belfry
version: ${DEB_VERSION}
version_schema: none
arch: ${DEB_ARCH}
section: admin
priority: optional
maintainer: The Belfry authors
homepage: https://github.com/belfry-cron/belfry
license: MIT
description: |-
  cron tasks and background jobs, with a dashboard
  Belfry runs a web application's scheduled tasks and queued jobs, with shared
  locks, back-off and parking for rows that fail, and alerts.
depends: [passwd, init-system-helpers]
recommends: [ca-certificates]
umask: 0o022

contents:
  - {src: "${STAGE}/belfry", dst: /usr/bin/belfry, expand: true, file_info: {mode: 0o755}}
  - {src: "${STAGE}/THIRD-PARTY-LICENSES", dst: /usr/share/doc/belfry/THIRD-PARTY-LICENSES, expand: true}
  - {src: LICENSE, dst: /usr/share/doc/belfry/copyright}
  - {src: deploy/nginx.conf, dst: /usr/share/doc/belfry/examples/nginx.conf}
  - {src: deploy/belfry.service, dst: /usr/lib/systemd/system/belfry.service}
  - {src: deploy/deb/belfry.yaml, dst: /etc/belfry/belfry.yaml, type: config|noreplace}

scripts:
  postinstall: deploy/deb/postinst
  preremove: deploy/deb/prerm
  postremove: deploy/deb/postrm
