apiVersion: 1
providers:
  - name: svodka
    type: file
    options:
      path: /etc/svodka
