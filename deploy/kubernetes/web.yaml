apiVersion: apps/v1
kind: Deployment
metadata:
  name: svodka-web
  labels: &labels
    app.kubernetes.io/name: svodka
    app.kubernetes.io/component: web
spec:
  replicas: 2
  selector:
    matchLabels: *labels
  template:
    metadata:
      labels: *labels
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
    spec:
      containers:
        - name: svodka
          image: svodka
          args: [run, --role, web]
          ports:
            - { name: http, containerPort: 8080 }
          resources:
            requests: { cpu: 200m, memory: 1Gi }
            limits: { cpu: "2", memory: 2Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: svodka-web
spec:
  selector:
    app.kubernetes.io/name: svodka
    app.kubernetes.io/component: web
  ports:
    - { name: http, port: 80, targetPort: http }
