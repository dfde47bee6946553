<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-ensemble-lab-experiment">
    <comment>Ensemble Lab experiment</comment>
    <icon name="ensemble-lab"/>
    <glob pattern="*.elab"/>
  </mime-type>
  <mime-type type="application/x-ensemble-lab-model">
    <comment>Ensemble Lab model</comment>
    <icon name="ensemble-lab"/>
    <glob pattern="*.elmodel"/>
  </mime-type>
</mime-info>
