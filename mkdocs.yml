# The manual, which `make docs` builds into site/. Its pages load nothing from another site.
site_name: Stepwell
strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false
  palette: {primary: teal, accent: teal}
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]
extra_css: [style.css]

hooks: [docs/reference/generate.py]
exclude_docs: "*.py*"

plugins:
  - search:
      # Not at an underscore, so that a search for a setting or a field finds that very name.
      separator: '[\s\-,:=\[\]()"`/]+|\.(?!\d)'
  - mkdocstrings:
      handlers:
        python:
          paths: [shared]
          options:
            heading_level: 3
            show_root_heading: true
            show_root_full_path: false
            show_if_no_docstring: true
            show_signature_annotations: true
            show_attribute_values: false
            show_bases: false
            show_labels: false
            show_source: false
            inherited_members: true

markdown_extensions:
  - attr_list
  - def_list
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}

nav:
  - Home: index.md
  - Tutorials:
      - tutorials/teacher.md
      - tutorials/integrator.md
  - Guides:
      - guides/files.md
      - guides/banks.md
      - guides/questions.md
      - guides/logs.md
      - guides/importing.md
      - guides/grading.md
      - guides/calibration.md
      - guides/mastery.md
      - guides/tests.md
      - guides/practice.md
      - guides/tutor.md
      - guides/assignments.md
      - guides/classes.md
      - guides/simulation.md
      - guides/studies.md
      - guides/llm.md
  - Integration:
      - integration/lti.md
      - integration/api.md
      - integration/standards.md
      - integration/webhooks.md
      - integration/python.md
  - Operations:
      - operations/production.md
      - operations/learner-data.md
      - operations/load-testing.md
      - operations/monitoring.md
  - Evidence:
      - evidence/results.md
      - evidence/benchmarks.md
      - evidence/papers.md
  - Reference:
      - glossary.md
      - reference/commands.md
      - reference/settings.md
      - reference/python.md
      - reference/routes.md
      - reference/messages.md
      - reference/metrics.md
      - reference/alerts.md
  - Contributing:
      - contributing/index.md
      - contributing/releases.md
