<?xml version="1.0" encoding="UTF-8"?>
<rules xmlns="http://uniprot.org/urml/rules" xmlns:fact="http://uniprot.org/urml/facts" name="org.biocurate.rules" version="0.1.0">
  <rule id="tryptophan-synthase" status="APPLY">
    <meta>
      <information type="CREATOR">biocurate</information>
      <information type="BIOCURATE_SET">rules</information>
      <information type="BIOCURATE_AND">{"conditions":[{"field":"signature","values":["IPR002028","PF00290"]},{"field":"fragment","negated":true}],"score":0.98,"support":40}</information>
      <information type="BIOCURATE_MODEL">{"format":"biocurate-rules","version":1,"rules":[],"ec_rules":[],"domains":["2","2157"],"min_score":0.5,"names":{"IPR002028":"Tryptophan synthase, alpha chain","IPR006654":"Tryptophan synthase, beta chain","2":"Bacteria","2157":"Archaea"},"broader":{},"seen_signatures":[],"about":{"format":"rule file"}}</information>
    </meta>
    <conditions>
      <AND>
        <condition on="fact:Protein" bind="protein"><filter on="sequence.isFragment" negative="true"/></condition>
        <condition on="fact:ProteinSignature" with="protein"><filter on="signature.value"><in operator="any"><value description="Tryptophan synthase, alpha chain">IPR002028</value><value>PF00290</value></in></filter></condition>
      </AND>
    </conditions>
    <actions>
      <action type="create" with="evidence:'tryptophan-synthase' protein">
        <fact type="fact:ProteinAnnotation">
          <field attribute="type">comment.pathway</field>
          <field attribute="value">Amino-acid biosynthesis; L-tryptophan biosynthesis; L-tryptophan from chorismate: step 5/5</field>
        </fact>
        <fact type="fact:ProteinAnnotation">
          <field attribute="type">protein.recommendedName.ecNumber</field>
          <field attribute="value">4.2.1.20</field>
        </fact>
      </action>
    </actions>
  </rule>
  <rule id="tryptophan-synthase_2" status="DISUSED">
    <meta>
      <information type="CREATOR">biocurate</information>
      <information type="BIOCURATE_SET">rules</information>
      <information type="BIOCURATE_AND">{"conditions":[{"field":"signature","values":["IPR006654"]},{"field":"taxon","values":["2157"],"negated":true}],"score":0.4}</information>
    </meta>
    <conditions>
      <AND>
        <condition on="fact:Protein" bind="protein"></condition>
        <condition on="fact:Organism" bind="organism" of="protein"><filter on="lineage.ids" negative="true"><contains operator="any"><value description="Archaea">2157</value></contains></filter></condition>
        <condition on="fact:ProteinSignature" with="protein"><filter on="signature"><field attribute="type">InterPro</field><field attribute="value">IPR006654</field></filter></condition>
      </AND>
    </conditions>
    <actions>
      <action type="create" with="evidence:'tryptophan-synthase' protein">
        <fact type="fact:ProteinAnnotation">
          <field attribute="type">comment.pathway</field>
          <field attribute="value">Amino-acid biosynthesis; L-tryptophan biosynthesis; L-tryptophan from chorismate: step 5/5</field>
        </fact>
        <fact type="fact:ProteinAnnotation">
          <field attribute="type">protein.recommendedName.ecNumber</field>
          <field attribute="value">4.2.1.20</field>
        </fact>
      </action>
    </actions>
  </rule>
  <rule id="tryptophan-synthase_3" status="DISUSED">
    <meta>
      <information type="CREATOR">biocurate</information>
      <information type="BIOCURATE_SET">ec_rules</information>
      <information type="BIOCURATE_AND">{"conditions":[{"field":"ec","values":["4.2.1.20"]}]}</information>
    </meta>
    <conditions>
      <AND>
        <condition on="fact:Protein" bind="protein"></condition>
        <condition on="fact:ProteinAnnotation" with="protein"><filter on="type"><value>protein.recommendedName.ecNumber</value></filter><filter on="value"><in operator="any"><value>4.2.1.20</value></in></filter></condition>
      </AND>
    </conditions>
    <actions>
      <action type="create" with="evidence:'tryptophan-synthase' protein">
        <fact type="fact:ProteinAnnotation">
          <field attribute="type">comment.pathway</field>
          <field attribute="value">Amino-acid biosynthesis; L-tryptophan biosynthesis; L-tryptophan from chorismate: step 5/5</field>
        </fact>
      </action>
    </actions>
  </rule>
</rules>
