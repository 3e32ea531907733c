<?xml version="1.0"?>
<!DOCTYPE import-control PUBLIC "-//Checkstyle//DTD ImportControl Configuration 1.4//EN"
    "https://checkstyle.org/dtds/import_control_1_4.dtd">
<!-- Each of core's packages may import only those that are listed after it. -->
<import-control pkg="io.bufferpool" strategyOnMismatch="allowed">
  <subpackage name="internal">
    <disallow pkg="io.bufferpool.internal"/>
    <subpackage name="pool">
      <allow pkg="io\.bufferpool\.internal\.(pool|jmx|channel|backup|advice|restart|cursor|load|migrate|evict|write|copies|file|policy|table|io|stats|memory|support|spi)" regex="true"/>
    </subpackage>
    <subpackage name="jmx">
      <allow pkg="io\.bufferpool\.internal\.(jmx|cursor|load|migrate|evict|write|copies|file|policy|table|io|stats|memory|support|spi)" regex="true"/>
    </subpackage>
    <subpackage name="channel">
      <allow pkg="io\.bufferpool\.internal\.(channel|cursor|load|migrate|evict|write|copies|file|policy|table|io|stats|memory|support|spi)" regex="true"/>
    </subpackage>
    <subpackage name="backup">
      <allow pkg="io\.bufferpool\.internal\.(backup|cursor|load|migrate|evict|write|copies|file|policy|table|io|stats|memory|support|spi)" regex="true"/>
    </subpackage>
    <subpackage name="advice">
      <allow pkg="io\.bufferpool\.internal\.(advice|cursor|load|migrate|evict|write|copies|file|policy|table|io|stats|memory|support|spi)" regex="true"/>
    </subpackage>
    <subpackage name="restart">
      <allow pkg="io\.bufferpool\.internal\.(restart|cursor|load|migrate|evict|write|copies|file|policy|table|io|stats|memory|support|spi)" regex="true"/>
    </subpackage>
    <subpackage name="cursor">
      <allow pkg="io\.bufferpool\.internal\.(cursor|load|migrate|evict|write|copies|file|policy|table|io|stats|memory|support|spi)" regex="true"/>
    </subpackage>
    <subpackage name="load">
      <allow pkg="io\.bufferpool\.internal\.(load|migrate|evict|write|copies|file|policy|table|io|stats|memory|support|spi)" regex="true"/>
    </subpackage>
    <subpackage name="migrate">
      <allow pkg="io\.bufferpool\.internal\.(migrate|evict|write|copies|file|policy|table|io|stats|memory|support|spi)" regex="true"/>
    </subpackage>
    <subpackage name="evict">
      <allow pkg="io\.bufferpool\.internal\.(evict|write|copies|file|policy|table|io|stats|memory|support|spi)" regex="true"/>
    </subpackage>
    <subpackage name="write">
      <allow pkg="io\.bufferpool\.internal\.(write|copies|file|policy|table|io|stats|memory|support|spi)" regex="true"/>
    </subpackage>
    <subpackage name="copies">
      <allow pkg="io\.bufferpool\.internal\.(copies|file|policy|table|io|stats|memory|support|spi)" regex="true"/>
    </subpackage>
    <subpackage name="file">
      <allow pkg="io\.bufferpool\.internal\.(file|policy|table|io|stats|memory|support|spi)" regex="true"/>
    </subpackage>
    <subpackage name="policy">
      <allow pkg="io\.bufferpool\.internal\.(policy|table|io|stats|memory|support|spi)" regex="true"/>
    </subpackage>
    <subpackage name="table">
      <allow pkg="io\.bufferpool\.internal\.(table|io|stats|memory|support|spi)" regex="true"/>
    </subpackage>
    <subpackage name="io">
      <allow pkg="io\.bufferpool\.internal\.(io|stats|memory|support|spi)" regex="true"/>
    </subpackage>
    <subpackage name="stats">
      <allow pkg="io\.bufferpool\.internal\.(stats|memory|support|spi)" regex="true"/>
    </subpackage>
    <subpackage name="memory">
      <allow pkg="io\.bufferpool\.internal\.(memory|support|spi)" regex="true"/>
    </subpackage>
    <subpackage name="support">
      <allow pkg="io\.bufferpool\.internal\.(support|spi)" regex="true"/>
    </subpackage>
    <subpackage name="spi">
      <allow pkg="io\.bufferpool\.internal\.(spi)" regex="true"/>
    </subpackage>
  </subpackage>
  <!-- The other modules see only the API and the service interfaces. -->
  <subpackage name="(numa|lucene|h2|remote|s3|bench)" regex="true">
    <allow pkg="io.bufferpool.internal.spi"/>
    <disallow pkg="io.bufferpool.internal"/>
  </subpackage>
</import-control>
