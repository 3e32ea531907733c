<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
    "https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Spotless owns layout. These rules cover what a formatter cannot see. -->
<module name="Checker">
  <module name="BeforeExecutionExclusionFileFilter">
    <property name="fileNamePattern" value="module-info\.java$"/>
  </module>
  <module name="FileLength"><property name="max" value="600"/></module>
  <module name="LineLength"><property name="max" value="120"/></module>
  <!-- This file's only purpose is to declare many variables that it never uses. -->
  <module name="SuppressionSingleFilter">
    <property name="files" value="WideFrame\.java$"/>
    <property name="checks" value="UnusedLocalVariable|MultipleVariableDeclarations"/>
  </module>
  <module name="TreeWalker">
    <module name="AvoidStarImport"/>
    <module name="UnusedImports"/>
    <module name="IllegalImport"><property name="illegalPkgs" value="sun, jdk.internal"/></module>
    <module name="ImportControl">
      <property name="file" value="${imports}"/>
      <property name="path" value="[/\\]src[/\\]main[/\\]java[/\\]io[/\\]"/>
    </module>
    <!-- A qualified name would get past the rule above. -->
    <module name="RegexpSinglelineJava">
      <property name="format" value="^(?!import |package )[^&quot;]*io\.bufferpool\.internal\."/>
      <property name="ignoreComments" value="true"/>
    </module>
    <module name="NeedBraces"/>
    <module name="EmptyCatchBlock"/>
    <module name="EmptyStatement"/>
    <module name="EqualsHashCode"/>
    <module name="FallThrough"/>
    <module name="ModifierOrder"/>
    <module name="MultipleVariableDeclarations"/>
    <module name="OneTopLevelClass"/>
    <module name="SimplifyBooleanExpression"/>
    <module name="StringLiteralEquality"/>
    <module name="UnusedLocalVariable"/>
    <module name="UpperEll"/>
    <module name="ConstantName"/>
    <module name="MemberName"/>
    <module name="MethodName"/>
    <module name="TypeName"/>
    <module name="MethodLength"><property name="max" value="80"/></module>
    <module name="TodoComment"><property name="format" value="TO[D]O|FIX[M]E"/></module>
  </module>
</module>
